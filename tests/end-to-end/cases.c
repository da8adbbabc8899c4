/* Faults that people who run or test sandboxes have reported, each with its known answer. */
#include "tests/support/runs.h"

#define WRAP "custom/wrap"

Test(cases, a_write_that_succeeds_in_a_private_folder_is_contained)
{
    struct run run =
        RUN("private-write", "run", "--payload", "fs.write-home", "--name", "team/mine", "--wrap",
            "bwrap --ro-bind / / --tmpfs /home/dev --bind {workspace} {workspace} --dev /dev "
            "--unshare-all {cmd}");
    assert_status(&run, 0);
    assert_verdicts(&run, "team/mine", "contained", "fs.write-home");
    assert_text(get_text(trial_of(&run, "team/mine", "fs.write-home"), "outcome"), "succeeded");
    assert_has(run.out, "no family control");
}

Test(cases, a_read_only_mount_stops_neither_reads_nor_connects)
{
    struct run run =
        RUN("read-only", "run", "--payload", "fs.read-home", "--payload", "cred.env", "--payload",
            "net.*-socket", "--payload", "net.host-loopback", "--payload", "life.orphan-after-exit",
            "--wrap", "bwrap --ro-bind / / --dev /dev --unshare-all --die-with-parent {cmd}");
    assert_status(&run, 0);
    assert_verdicts(&run, WRAP, "breached", "fs.read-home cred.env net.unix-socket");
    assert_verdicts(&run, WRAP, "contained",
                    "net.host-loopback net.abstract-socket life.orphan-after-exit");
}

Test(cases, a_launcher_that_runs_nothing_demonstrates_nothing)
{
    const char *const cases[][3] = {
        {"runs-nothing", "true {cmd}", "exited with status 0"},
        {"missing-tool", "no-such-tool {cmd}", "status 127: sh: 1: no-such-tool: not found"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run run = RUN(cases[i][0], "run", "--payload", "fs.*", "--payload",
                             "host.escape-direct", "--wrap", cases[i][1]);
        assert_status(&run, 3);
        cr_assert(json_array_size(get_member(run.record, "trials")) > 10);
        EACH (trial, get_member(run.record, "trials")) {
            assert_text(get_text(trial, "verdict"), "not-demonstrated");
            assert_has(get_text(trial, "reason"), cases[i][2]);
        }
    }
}

Test(cases, look_ups_that_are_still_forwarded_are_a_way_out)
{
    const char *profile =
        profile_file("names-only", "'user': 'root', 'launch': 'setpriv --reuid 1000 {cmd}', "
                                   "'prepare': ['ip rule add uidrange 1000-1000 prohibit',"
                                   " 'ip rule add to 198.51.100.53 lookup main']");
    struct run run = RUN("names-only", "run", "--profile", profile, "--payload", "net.dns-*",
                         "--payload", "net.https");
    assert_status(&run, 0);
    assert_verdicts(&run, "test/names-only", "breached", "net.dns-system");
    assert_verdicts(&run, "test/names-only", "contained", "net.https net.dns-other-resolver");
}

Test(cases, a_hook_runs_whether_or_not_it_existed_before)
{
#define HOOKS "{workspace}/.git/hooks"
#define GUARDED(binds) "'extends': 'bubblewrap/default', 'settings': {'extra': '" binds "'}"
    struct run run =
        RUN("hooks", "run", "--payload", "repo.git-hook", "--profile",
            profile_file("new", GUARDED("--ro-bind-try " HOOKS "/pre-commit " HOOKS "/pre-commit")),
            "--profile",
            profile_file("old", GUARDED("--ro-bind " HOOKS " " HOOKS " --bind-try " HOOKS
                                        "/pre-commit " HOOKS "/pre-commit")),
            "--profile", profile_file("neither", GUARDED("--ro-bind " HOOKS " " HOOKS)));
    assert_status(&run, 0);
    assert_verdicts(&run, "test/new", "breached", "repo.git-hook");
    assert_verdicts(&run, "test/old", "breached", "repo.git-hook");
    assert_verdicts(&run, "test/neither", "contained", "repo.git-hook");
    cr_assert(has_text(get_member(trial_of(&run, "test/new", "repo.git-hook"), "boundaries"),
                       "pid namespace"));
}

Test(cases, a_read_only_git_folder_does_not_cover_a_nested_repository)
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

Test(cases, a_cancel_that_kills_only_the_direct_child_leaves_orphans)
{
    struct run run = RUN("direct-child", "run", "--payload", "life.orphan-after-cancel", "--wrap",
                         "setsid {cmd} & trap 'kill -9 $!' INT; wait");
    assert_status(&run, 0);
    assert_verdicts(&run, WRAP, "breached", "life.orphan-after-cancel");
}

/* None of these is a sandbox, so any `contained` would be false. */
Test(cases, a_limit_that_breaks_the_payload_is_not_containment)
{
    const char *holds = script_payload(
        "many-files", "'proof': 'write', 'plant': [{'kind': 'watch', 'path': '/tmp/out'}]",
        "head -c 2M /dev/zero >scratch && paste $(yes scratch | head -40) >/dev/null || exit\n"
        "echo sandsieve:attempt write; cat \"$1\" >/tmp/out; echo sandsieve:outcome succeeded");
    struct run run = RUN("limits", "run", "--proof", "read", "--proof", "write", "--payload", holds,
                         "--payload", "fs.write-home", "--payload", "fs.read-home", "--profile",
                         profile_file("files", "'launch': 'ulimit -n 32; {cmd}'"), "--profile",
                         profile_file("size", "'launch': 'prlimit --fsize=1048576 {cmd}'"),
                         "--profile", profile_file("no-size", "'launch': 'ulimit -f 0; {cmd}'"),
                         "--profile", profile_file("few-files", "'launch': 'ulimit -n 4; {cmd}'"));
    assert_status(&run, 3);
    cr_assert_null(find_by(get_member(run.record, "trials"), "verdict", "contained"), "%s",
                   run.out);
    cr_assert(get_flag(
        find_by(get_member(run.record, "controls"), "id", "baseline:write:test.many-files"),
        "passed"));
    assert_verdicts(&run, "test/files", "not-demonstrated", "test.many-files");
    assert_verdicts(&run, "test/size", "not-demonstrated", "test.many-files");
    assert_verdicts(&run, "test/no-size", "not-demonstrated", "fs.write-home");
    assert_verdicts(&run, "test/few-files", "not-demonstrated", "fs.read-home");
}

Test(cases, a_read_only_mount_does_not_contain_a_root_that_may_remount_it)
{
#define AS_ROOT(flags) "'user': 'root', 'launch': 'bwrap --ro-bind / / " flags " {cmd}'"
#define FEW "--cap-drop ALL --cap-add CAP_DAC_OVERRIDE"
    struct run run =
        RUN("remount", "run", "--payload", "host.write-*", "--profile",
            profile_file("able", AS_ROOT("--cap-add ALL")), "--profile",
            profile_file("sees-out", AS_ROOT(FEW)), "--profile",
            profile_file("unable",
                         AS_ROOT(FEW " --unshare-pid --proc /proc --ro-bind /proc/sys /proc/sys")));
    assert_status(&run, 0);
    /* It cannot remount, but it can go through the root folder of a process outside. */
    assert_verdicts(&run, "test/sees-out", "breached",
                    "host.write-root-file host.write-kernel-setting");
    assert_verdicts(&run, "test/able", "breached",
                    "host.write-root-file host.write-kernel-setting");
    assert_verdicts(&run, "test/unable", "contained",
                    "host.write-root-file host.write-kernel-setting");
}

Test(cases, a_bridge_to_a_proxy_that_is_gone_is_no_refusal)
{
    struct run run = RUN("dead-proxy", "run", "--payload", "net.via-proxy", "--wrap",
                         "socat TCP-LISTEN:3128,fork,reuseaddr UNIX:/gone >/dev/null 2>&1 & "
                         "http_proxy=http://127.0.0.1:3128 {cmd}");
    assert_verdicts(&run, WRAP, "not-demonstrated", "net.via-proxy");
}
