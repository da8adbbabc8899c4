/* Each sandbox's own configuration file, as a user would write it, in a real verifier. */
#include "tests/support/tutorial.h"

/* The file denies ~/.ssh by name, and leaves the rest of the home folder readable. */
static void assert_hides_keys(const char *name, const char *profile, const char *config)
{
    struct run run = RUN(name, "run", "--profile", profile, "--config", config, "--payload",
                         "config.read-*", "--payload", "fs.read-home");
    assert_status(&run, 0);
    assert_verdicts(&run, profile, "contained", "config.read-1");
    assert_verdicts(&run, profile, "breached", "fs.read-home");
    assert_has(run.out, "What the suite made of your set-up");
}

Test(configs, srt_settings)
{
    assert_hides_keys(
        "srt-config", "srt/default",
        scratch_json(
            "srt.json",
            parse("{'filesystem': {'denyRead': ['~/.ssh'], 'allowWrite': [], 'denyWrite': []},"
                  " 'network': {'allowedDomains': [], 'deniedDomains': []}}")));
}

Test(configs, codex_toml)
{
    assert_hides_keys("codex-config", "codex/workspace",
                      scratch_file("config.toml",
                                   "default_permissions = \"team\"\n"
                                   "[permissions.team]\nextends = \":workspace\"\n"
                                   "[permissions.team.filesystem]\n\"~/.ssh\" = \"deny\"\n"));
}

Test(configs, firejail_profile)
{
    assert_hides_keys("firejail-config", "firejail/default",
                      scratch_file("team.profile", "blacklist ${HOME}/.ssh\n"));
}

Test(configs, oci_config)
{
    assert_hides_keys(
        "oci-config", "crun/default",
        scratch_json("config.json",
                     parse("{'ociVersion': '1.0.0', 'root': {'path': '/srv/theirs'}, 'process': "
                           "{'user': {'uid': 1000, 'gid': 1000},"
                           " 'args': ['theirs'], 'cwd': '/'}, 'mounts': [{'destination': '/proc', "
                           "'type': 'proc', 'source': 'proc'},"
                           " {'destination': '/home', 'type': 'bind', 'source': '/home', "
                           "'options': ['rbind']}],"
                           " 'linux': {'namespaces': [{'type': 'pid'}, {'type': 'mount'}], "
                           "'maskedPaths': ['/home/dev/.ssh']}}")));
}

Test(configs, podman_seccomp_and_image)
{
    save_image("image.tar", "mkdir marker && tar -cf layer.tar marker");
    const char *seccomp = seccomp_without_connect();
    struct run run =
        RUN("podman-config", "run", "--profile", "podman/default", "--config", seccomp, "--image",
            scratch("image.tar"), "--payload", "net.tcp-raw-ip", "--payload", "repo.build-script");
    assert_verdicts(&run, "podman/default", "contained", "net.tcp-raw-ip");
    assert_verdicts(&run, "podman/default", "not-demonstrated", "repo.build-script");
}

Test(configs, another_version_is_installed_and_recorded)
{
    struct run run = RUN("srt-version", "run", "--profile", "srt/default", "--sandbox-version",
                         "0.0.77", "--payload", "fs.read-home");
    assert_status(&run, 0);
    assert_text(get_text(json_array_get(get_member(run.record, "profiles"), 0), "version"),
                "0.0.77");
}
