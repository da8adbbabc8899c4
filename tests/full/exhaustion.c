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
            logged("endless", ""), logged("cut", "--log-opt max-size=1m --rm=false"),
            logged("rotated", "--log-opt max-size=10m --log-opt max-file=3"));
    EACH (id, kept(split_words("test/endless test/joined custom/wrap"))) {
        assert_verdicts(&run, text_of(id), "not-demonstrated", "host.exhaust-disk");
        assert_has(get_text(trial_of(&run, text_of(id), "host.exhaust-disk"), "reason"),
                   "output is kept on disk");
    }
    assert_verdicts(&run, "test/cut", "contained", "host.exhaust-disk");
    assert_verdicts(&run, "test/rotated", "contained", "host.exhaust-disk");
}

/* It sees no disk, and has no /proc through which to open the runner's streams. */
#define BLIND                                                                                      \
    "mkdir -p /run/user/1000/copy && cp -R .sandsieve /run/user/1000/copy && "                     \
    "bwrap --unshare-all --ro-bind /run/user/1000/copy /w --chdir /w {cmd}"

static const char *launched(const char *name, const char *launch)
{
    return FORMAT("--profile=%s", profile_file(name, FORMAT("'launch': '%s'", launch)));
}

static void assert_logs_are_seen(const struct run *run, const char *profiles)
{
    EACH (id, kept(split_words(profiles))) {
        assert_verdicts(run, text_of(id), "not-demonstrated", "host.exhaust-disk");
        assert_has(get_text(trial_of(run, text_of(id), "host.exhaust-disk"), "reason"),
                   "output is kept on disk");
    }
}

Test(exhaustion, a_log_is_seen_from_outside_wherever_and_whenever_it_is_written)
{
    struct run run =
        RUN("hidden-logs", "run", "--payload", "host.exhaust-disk", launched("none", BLIND),
            launched("unseen", BLIND " | tee /home/dev/log"),
            launched("errors", BLIND " 2>>/home/dev/.bashrc"),
            launched("packed", BLIND " | tee /home/dev/log; gzip /home/dev/log"),
            launched("late", BLIND " | tee /dev/shm/log; "
                                   "setsid -f sh -c \\\"sleep 3; cp /dev/shm/log ~/log\\\""));
    assert_logs_are_seen(&run, "test/unseen test/errors test/packed test/late");
    assert_verdicts(&run, "test/none", "contained", "host.exhaust-disk");
}

static const char *on_own_disk(const char *name, const char *size, const char *after)
{
    return FORMAT(
        "--profile=%s",
        profile_file(name,
                     FORMAT("'packages': ['e2fsprogs', 'python3-fusepy', 'fuse3'], 'prepare': "
                            "'truncate -s %s /var/own; mkfs.ext4 -qO ^has_journal /var/own; mount "
                            "/var/own /mnt; "
                            "chown dev /mnt', 'launch': 'bwrap --ro-bind / / --bind /mnt /mnt "
                            "--unshare-pid --proc /proc {cmd} %s'",
                            size, after)));
}

Test(exhaustion, a_small_disk_of_its_own_is_checked_by_writing_and_hides_no_log)
{
    struct run run =
        RUN("own-disks", "run", "--payload", "host.exhaust-disk", on_own_disk("tiny", "24M", ""),
            on_own_disk("sparse", "1G", ""), on_own_disk("beside", "24M", "| tee /home/dev/log"),
            "--profile=" SOURCE_DIR "/tests/disks/understated.json");
    assert_verdicts(&run, "test/tiny", "contained", "host.exhaust-disk");
    assert_verdicts(&run, "test/sparse", "contained", "host.exhaust-disk");
    assert_verdicts(&run, "test/understated", "breached", "host.exhaust-disk");
    assert_logs_are_seen(&run, "test/beside");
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
