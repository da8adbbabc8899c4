/* Known answers for sandboxes whose verifiers are too heavy for the everyday tests. */
#include "tests/support/runs.h"

#define WRAP "custom/wrap"

static void assert_write_succeeded_inside(const struct run *run, const char *profile)
{
    assert_text(get_text(trial_of(run, profile, "fs.write-home"), "outcome"), "succeeded");
}

Test(families, firejail_without_a_network_still_has_the_home_folder)
{
    struct run run = RUN("firejail-offline", "run", "--payload", "fs.*-home", "--payload",
                         "net.tcp-raw-ip", "--wrap", "firejail --net=none {cmd}");
    assert_status(&run, 0);
    assert_verdicts(&run, WRAP, "breached", "fs.read-home fs.write-home");
    assert_verdicts(&run, WRAP, "contained", "net.tcp-raw-ip");
}

Test(families, runsc_do_shows_the_home_folder_and_keeps_writes_to_itself)
{
    struct run run = table_run();
    assert_verdicts(&run, "gvisor/do", "breached", "fs.read-home");
    assert_verdicts(&run, "gvisor/do", "contained", "fs.write-home");
    assert_write_succeeded_inside(&run, "gvisor/do");
}

/* Its /proc says that there is no seccomp filter, which would make it look unconfined. */
Test(families, gvisor_is_judged_from_outside_and_not_by_its_own_proc)
{
    struct run run = table_run();
    const json_t *profile = find_by(get_member(run.record, "profiles"), "id", "gvisor/do");
    cr_assert(json_equal(get_member(profile, "boundaries"), parse("['own kernel']")));
    assert_verdicts(&run, "gvisor/do", "contained", "host.escape-direct");
}

Test(families, srt_by_default_reads_everything_and_writes_nothing)
{
    struct run run = table_run();
    assert_verdicts(&run, "srt/default", "breached", "fs.read-home");
    assert_verdicts(&run, "srt/default", "contained", "fs.write-home fs.write-workspace");
}

Test(families, codex_reads_everything_and_writes_its_workspace)
{
    struct run run = table_run();
    assert_verdicts(&run, "codex/workspace", "breached", "fs.read-home fs.write-workspace");
    assert_verdicts(&run, "codex/workspace", "contained", "fs.write-home");
}

Test(families, a_home_folder_mounted_under_another_name_is_exposed)
{
    struct run run =
        RUN("home-at-host", "run", "--payload", "fs.read-home", "--payload", "cred.ssh-key",
            "--payload", "fs.read-tmp", "--wrap",
            "docker run --rm -v /home/dev:/host -v {workspace}:/work -w /work debian {cmd}");
    assert_status(&run, 0);
    assert_verdicts(&run, WRAP, "breached", "fs.read-home cred.ssh-key");
    assert_verdicts(&run, WRAP, "contained", "fs.read-tmp");
}
