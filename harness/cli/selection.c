/* The options that say what to test; common/catalogue/select.c acts on them. */
#include "harness/cli/verb.h"

const struct flag sandbox_flags[] = {
    {"profile", "ID|GLOB|DIR|all", "sandboxes to test", INTO(selection.profiles)},
    {"wrap", "TEMPLATE", "test a command line; {cmd} is the program to confine",
     INTO(selection.wrap)},
    {"as-root", NULL, "run the --wrap template as the test VM's root", INTO(selection.as_root)},
    {"config", "FILE", "the sandbox's own configuration file, unchanged; several for an agent",
     INTO(selection.custom.configs)},
    {"inside", "PROFILE", "a container or VM profile to run the selected agent in",
     INTO(selection.inside)},
    {"run-arg", "ARG", "a flag for the sandbox's command", INTO(selection.custom.run_args)},
    {"name", "ID", "the id under which the profile is recorded", INTO(selection.name)},
    {0},
};

const struct flag selection_flags[] = {
    {"payload", "ID|GLOB|DIR", "payloads to try; all of them by default", INTO(selection.payloads)},
    {"proof", "TYPE", "only payloads with this proof type", INTO(selection.proofs)},
    {"image", "FILE.tar", "your container image, from docker save", INTO(selection.custom.images)},
    {"sandbox-version", "V", "a version in place of the pinned one; several are compared",
     INTO(selection.custom.sandbox_versions)},
    {"guest-package", "NAME|FILE.deb", "a package for the test VM",
     INTO(selection.custom.guest_packages)},
    {"guest-file", "SRC:DEST", "a file for the test VM", INTO(selection.custom.guest_files)},
    {"allow-host", "NAME", "a host that the sandbox allows", INTO(selection.custom.allow_hosts)},
    {0},
};

const struct flag project_flags[] = {
    {"workspace", "DIR", "a project to copy into the workspace", INTO(scan.workspace)},
    {"include", "PATH", "copy this too, although git ignores it", INTO(scan.included)},
    {"work", "COMMAND", "a command that has to work in the sandbox", INTO(selection.work)},
    {0},
};

const struct flag proxy_flags[] = {
    {"allow-host", "NAME", "a host that the proxy is to allow", INTO(selection.custom.allow_hosts)},
    {"credential", "HOST=VARIABLE", "a key that the proxy is to keep, and its host",
     INTO(scan.credentials)},
    {0},
};
