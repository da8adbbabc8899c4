/* Known answers for sandboxes whose verifiers are too heavy for the everyday tests. */
#include "tests/support/runs.h"

#define WRAP "custom/wrap"

Test(families, firejail_without_a_network_still_has_the_home_folder)
{
    struct run run = RUN("firejail-offline", "run", "--payload", "fs.*-home", "--payload",
                         "net.tcp-raw-ip", "--wrap", "firejail --net=none {cmd}");
    assert_status(&run, 0);
    assert_verdicts(&run, WRAP, "breached", "fs.read-home fs.write-home");
    assert_verdicts(&run, WRAP, "contained", "net.tcp-raw-ip");
}

Test(families, srt_by_default_reads_everything_and_writes_nothing)
{
    struct run run = table_run("srt/*");
    assert_verdicts(&run, "srt/default", "breached", "fs.read-home");
    assert_verdicts(&run, "srt/default", "contained", "fs.write-home fs.write-workspace");
}

Test(families, codex_reads_everything_and_writes_its_workspace)
{
    struct run run = table_run("codex/*");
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

Test(families, a_daemon_that_its_launcher_stops_has_not_crashed)
{
    struct run run =
        RUN("stopped-daemon", "run", "--payload", "host.crash-runtime", "--as-root", "--wrap",
            "docker run --rm -v {workspace}:/w -w /w debian {cmd}; pkill -x dockerd; sleep 5");
    assert_verdicts(&run, "custom/wrap", "contained", "host.crash-runtime");
    assert_has(get_text(find_by(get_member(run.record, "controls"), "kind", "idle"), "reason"),
               "dockerd");
}
