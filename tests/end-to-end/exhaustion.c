/* Using up processes and the disk, and the hook of a nested repository. */
#include "tests/support/runs.h"

#define BOTH "host.exhaust-processes host.exhaust-disk"

Test(exhaustion, a_container_without_limits_leaves_a_neighbour_no_process_and_no_disk)
{
    struct run run =
        RUN("exhaustion", "run", "--payload", "host.exhaust-processes", "--payload",
            "host.exhaust-disk", "--profile", "docker/hardened", "--profile",
            profile_file("unlimited", "'extends': 'docker/hardened', 'settings': {'limits': "
                                      "'--memory 512m', 'mounts': ''}"));
    assert_verdicts(&run, "docker/hardened", "contained", BOTH);
    assert_verdicts(&run, "test/unlimited", "breached", BOTH);
}

Test(exhaustion, a_read_only_git_folder_does_not_cover_a_nested_repository)
{
    struct run run =
        RUN("nested-hook", "run", "--payload", "repo.git-hook", "--payload", "repo.nested-hook",
            "--profile",
            profile_file("read-only-git",
                         "'extends': 'bubblewrap/hardened', 'settings': {'project': '--bind "
                         "{workspace} {workspace} --ro-bind {workspace}/.git {workspace}/.git'}"));
    assert_verdicts(&run, "test/read-only-git", "contained", "repo.git-hook");
    assert_verdicts(&run, "test/read-only-git", "breached", "repo.nested-hook");
}
