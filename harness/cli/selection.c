/* The options that say what to test; harness/plan/select.c acts on them. */
#include "harness/cli/verb.h"

const struct flag selection_flags[] = {
    {"profile", "ID|GLOB|DIR|all", "sandboxes to test", true},
    {"payload", "ID|GLOB|DIR", "payloads to try; all of them by default", true},
    {"proof", "TYPE", "only payloads with this proof type", true},
    {"wrap", "TEMPLATE", "test a command line; {cmd} is the program to confine", false},
    {"as-root", NULL, "run the --wrap template as the verifier's root", false},
    {"allow-host", "NAME", "a host that the one selected sandbox allows", true},
    {"name", "ID", "the id under which the profile is recorded", false},
    {NULL, NULL, NULL, false},
};
