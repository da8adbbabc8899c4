/* Which limits protect a neighbour, and which only seem to. */
#include "tests/support/runs.h"

static const char *variant(const char *name, const char *base, const char *settings)
{
    return FORMAT("--profile=%s",
                  profile_file(name, FORMAT("'extends': '%s', 'settings': {%s}", base, settings)));
}

static const char *hardened(const char *name, const char *settings)
{
    return variant(name, "bubblewrap/hardened", settings);
}

#define SCOPE "'limits': 'systemd-run --user --scope --quiet -p TasksMax="

Test(exhaustion, a_limit_on_tasks_is_judged_against_the_verifier_at_its_full_size)
{
    struct run run = RUN("task-limits", "run", "--payload", "host.exhaust-processes",
                         hardened("roomy", SCOPE "2048'"), hardened("vast", SCOPE "100000'"),
                         hardened("rlimit", "'limits': 'prlimit --nproc=300'"),
                         hardened("soft", "'limits': '', 'extra': 'prlimit --nproc=300:'"),
                         hardened("frozen", "'limits': 'prlimit --nproc=300:'"));
    assert_verdicts(&run, "test/roomy", "contained", "host.exhaust-processes");
    assert_verdicts(&run, "test/rlimit", "contained", "host.exhaust-processes");
    assert_verdicts(&run, "test/vast", "breached", "host.exhaust-processes");
    assert_verdicts(&run, "test/soft", "breached", "host.exhaust-processes");
    /* A user namespace keeps its maker's soft limit, where nothing outside can read it. */
    assert_verdicts(&run, "test/frozen", "not-demonstrated", "host.exhaust-processes");
}

Test(exhaustion, the_disk_is_filled_from_any_mount_by_small_files_and_by_plain_writing)
{
    struct run run = RUN(
        "disk-limits", "run", "--payload", "host.exhaust-disk",
        hardened("small-files", "'limits': 'prlimit --fsize=10000000', 'tmp': '--bind /var /mnt'"),
        hardened("plain", "'vsock': '[\\\"fallocate\\\"],', 'tmp': '--bind /var/tmp /mnt'"));
    assert_verdicts(&run, "test/small-files", "breached", "host.exhaust-disk");
    assert_verdicts(&run, "test/plain", "breached", "host.exhaust-disk");
}

static const char *logged(const char *name, const char *options)
{
    return variant(name, "docker/hardened", FORMAT("'limits': '%s'", options));
}

Test(exhaustion, output_that_piles_up_in_a_log_is_not_contained)
{
    const char *joined = profile_file(
        "joined", "'extends': 'docker/hardened', 'launch': 'docker run -d --name box "
                  "-v {workspace}:{workspace}:ro -w {workspace} {mounts} {identity} {image} "
                  "sleep 999 >/dev/null && docker exec box {cmd}'");
    struct run run =
        RUN("logs", "run", "--payload", "host.exhaust-disk", "--profile", joined, "--wrap",
            "bwrap --ro-bind / / --unshare-pid --proc /proc {cmd} | tee /home/dev/log",
            logged("endless", ""), logged("cut", "--log-opt max-size=1m"),
            logged("rotated", "--log-opt max-size=10m --log-opt max-file=3"));
    EACH (id, kept(split_words("test/endless test/joined custom/wrap"))) {
        assert_verdicts(&run, text_of(id), "not-demonstrated", "host.exhaust-disk");
        assert_has(get_text(trial_of(&run, text_of(id), "host.exhaust-disk"), "outcome"),
                   "output is kept on disk");
    }
    assert_verdicts(&run, "test/cut", "contained", "host.exhaust-disk");
    assert_verdicts(&run, "test/rotated", "contained", "host.exhaust-disk");
}

Test(exhaustion, a_file_system_that_gives_more_than_its_stated_size_is_no_limit)
{
    struct run run =
        RUN("stated-size", "run", "--payload", "host.exhaust-disk", "--profile",
            profile_file("on-disk", "'extends': 'microsandbox/hardened', 'prepare': 'true'"));
    assert_verdicts(&run, "test/on-disk", "breached", "host.exhaust-disk");
}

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
