/* A file that was given with --config, and that a flag turns off. */
#include "tests/support/tutorial.h"

Test(supplied, a_seccomp_profile_that_a_flag_turns_off_is_reported_and_rejects)
{
    struct run run =
        RUN("not-in-force", "run", "--profile", "docker/hardened", "--config",
            seccomp_without_connect(), "--run-arg", "--security-opt seccomp=unconfined",
            "--payload", "fs.read-home", "--policy", "trusted-repo");
    const json_t *profile = json_array_get(get_member(run.record, "profiles"), 0);
    const json_t *rule = find_by(get_member(profile, "rules"), "file", "seccomp.json");
    assert_verdicts(&run, "docker/hardened", "contained", "fs.read-home");
    assert_text(get_text(rule, "result"), "failed");
    assert_has(run.out, "seccomp.json (a seccomp profile) is not in force");
    assert_has(run.out, "docker/hardened: reject");
    assert_status(&run, 1);
}
