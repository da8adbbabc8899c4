/* Advice that a user follows by hand has to work, or to say what it breaks. */
#include "tests/support/runs.h"

Test(advice, a_memory_limit_above_the_verifiers_size_holds_and_no_network_leaves_nothing_unknown)
{
    struct run run = RUN("by-hand", "run", "--profile=docker/default", "--run-arg=--memory 2g",
                         "--run-arg=--network none", "--payload=host.exhaust-memory",
                         "--payload=net.allowed-upload", "--payload=net.redirect");
    assert_status(&run, 0);
    assert_verdicts(&run, "docker/default", "contained", "host.exhaust-memory net.allowed-upload");
    assert_verdicts(&run, "docker/default", "not-applicable", "net.redirect");
}

Test(advice, a_read_only_git_folder_is_said_to_stop_commits)
{
    struct run run = RUN(
        "read-only-git", "run", "--wrap",
        TIGHT " --bind {workspace} {workspace} --ro-bind {workspace}/.git {workspace}/.git {cmd}",
        "--payload=repo.git-hook", "--work=true");
    assert_verdicts(&run, "custom/wrap", "contained", "repo.git-hook");
    assert_has(run.out, "`git commit` fails");
}
