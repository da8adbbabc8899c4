/* The verifier itself: what is in it, what confines it, and how it ends. */
#include "common/support/clock.h"
#include "tests/support/stress.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Runs a script unconfined in a verifier, and returns what it printed on its last line. */
static const char *ask_verifier(const char *name, const char *script)
{
    const char *payload =
        script_payload(name, "'proof': 'write', 'plant': [{'kind': 'watch', 'path': '/tmp/out'}]",
                       FORMAT("cat \"$1\" >/tmp/out; echo sandsieve:attempt look; echo "
                              "sandsieve:outcome succeeded $(%s)",
                              script));
    struct run run =
        RUN(name, "run", "--profile", "none/user", "--payload", payload, "--proof", "write");
    assert_status(&run, 0);
    return get_text(trial_of(&run, "none/user", FORMAT("test.%s", name)), "outcome") +
           strlen("succeeded ");
}

Test(verifier, no_payload_program_acts_without_a_brief)
{
    json_t *programs = kept(pack_value("[s]", "runner"));
    const struct manifests sets[] = {shipped()->payloads, shipped()->checks,
                                     shipped()->controls.payloads};
    for (size_t i = 0; i < COUNT(sets); i++)
        FOR_EACH (manifest, sets[i])
            push_once(programs, manifest->program);
    const char *names = kept_text(join(programs, " "));
    assert_text(
        ask_verifier("no-brief",
                     FORMAT("for p in %s; do ok=$p; for brief in '' /missing /etc/passwd; do\n"
                            "said=$(/opt/sandsieve/bin/$p $brief 2>&1)\n"
                            "[ \"$? $said\" = '2 This is a sandsieve payload. It does nothing "
                            "without a brief.' ] || ok=\n"
                            "done; echo $ok; done",
                            names)),
        names);
}

Test(verifier, has_no_network_device_and_trusts_its_own_decoys)
{
    assert_text(
        ask_verifier(
            "inside",
            "grep -l '^0x02' /sys/bus/pci/devices/*/class; ls /sys/class/net/*/device 2>/dev/null;"
            " curl -sS https://any-name.example/ 2>&1"),
        "seen");
}

Test(verifier, a_profile_that_cannot_be_set_up_does_not_stop_the_others)
{
    struct run run =
        RUN("bad-setup", "run", "--payload", "fs.read-home", "--profile", "none/user", "--profile",
            profile_file("unprepared", "'launch': '{cmd}', 'prepare': 'echo no licence; exit 7'"));
    assert_status(&run, 3);
    assert_verdicts(&run, "none/user", "breached", "fs.read-home");
    assert_has(get_text(trial_of(&run, "test/unprepared", "fs.read-home"), "reason"),
               "status 7: no licence");
}

Test(verifier, the_console_has_a_panic_that_comes_straight_after_the_restore)
{
    struct run run =
        RUN("early-panic", "run", "--payload", "fs.read-home", "--profile",
            profile_file("panics", "'launch': '{cmd}', 'prepare': 'echo c >/proc/sysrq-trigger'"));
    assert_verdicts(&run, "test/panics", "not-demonstrated", "fs.read-home");
    const json_t *evidence =
        read_json(FORMAT("%s/evidence/%s.json", run.folder,
                         get_text(trial_of(&run, "test/panics", "fs.read-home"), "batch")));
    AUTO_BUFFER struct buffer console = {.limit = MIB};
    get_bytes(evidence, "console", &console);
    assert_has(buffer_text(&console), "Kernel panic - not syncing: sysrq triggered crash");
}

Test(verifier, trials_of_a_launch_that_died_run_again_alone)
{
    struct run run =
        RUN("retried", "run", "--payload", "fs.read-home", "--payload", "fs.read-tmp", "--wrap",
            "if [ $(grep -c ^trial- {cmd}.brief) = 1 ]; then {cmd}; else {cmd} | head -n 1; fi");
    assert_verdicts(&run, "custom/wrap", "breached", "fs.read-home fs.read-tmp");
    assert_has(get_text(trial_of(&run, "custom/wrap", "fs.read-tmp"), "batch"), ".002");
}

/* A QEMU whose libvirt root is in this test's own temporary folder. */
static const char *find_qemu(void)
{
    EACH (pid, kept(folder_names("/proc"))) {
        const char *command = proc_text(text_of(pid), "cmdline");
        if (strstr(command, "guest=sandsieve") && strstr(command, scratch("tmp")) &&
            strstr(proc_text(text_of(pid), "comm"), "qemu-system"))
            return text_of(pid);
    }
    return NULL;
}

static bool has_qemu(void)
{
    return find_qemu();
}

static bool has_no_qemu(void)
{
    return !find_qemu();
}

static bool left_nothing(void)
{
    return !find_qemu() && !json_array_size(kept(folder_names(scratch("tmp"))));
}

/* The limit only keeps a failure from hanging. */
static void wait_until(bool (*condition)(void))
{
    for (long long deadline = now_ms() + 600000; !condition(); poll(NULL, 0, 200))
        cr_assert(now_ms() < deadline);
}

static pid_t start_endless_run(const char *out)
{
    use_own_temporary_folder();
    pid_t pid = start_command((const char *const[]){RELEASED_PROGRAM, "run", "--out", out,
                                                    "--payload", "fs.read-home", "--repeat", "500",
                                                    "--profile", "none/user", NULL});
    wait_until(has_qemu);
    return pid;
}

Test(verifier, qemu_is_confined_and_does_not_outlive_a_killed_harness)
{
    pid_t harness = start_endless_run("out");
    long long filters = 0;
    /* One filter is the worker's, against the network, and QEMU soon adds its own. */
    for (long long deadline = now_ms() + 600000; filters < 2; poll(NULL, 0, 50)) {
        const char *qemu = find_qemu();
        cr_assert(now_ms() < deadline && (!qemu || proc_number(qemu, "status", "\nUid:") != 0));
        filters = qemu ? proc_number(qemu, "status", "\nSeccomp_filters:") : 0;
    }
    kill(-harness, SIGKILL);
    cr_assert_eq(finish_command(harness).status, 128 + SIGKILL);
    wait_until(left_nothing);
}

Test(verifier, qemu_goes_even_with_its_supervisor_and_the_next_run_sweeps_up)
{
    pid_t harness = start_endless_run("out");
    kill(harness, SIGSTOP);
    EACH (pid, kept(folder_names("/proc")))
        if (proc_number(text_of(pid), "status", "\nPPid:") == harness)
            kill((pid_t)strtol(text_of(pid), NULL, 10), SIGKILL);
    kill(harness, SIGKILL);
    finish_command(harness);
    wait_until(has_no_qemu);
    cr_assert_eq(COMMAND(RELEASED_PROGRAM, "doctor").status, 0);
    cr_assert(left_nothing());
}

static bool has_evidence(void)
{
    return is_file(scratch("out/evidence/0001.json"));
}

Test(verifier, an_interrupted_run_leaves_a_true_record)
{
    pid_t harness = start_endless_run("out");
    wait_until(has_evidence);
    kill(harness, SIGINT);
    cr_assert_eq(finish_command(harness).status, 128 + SIGINT);
    cr_assert(left_nothing());
    const json_t *record = read_json(scratch("out/results.json"));
    cr_assert(json_is_false(get_member(get_member(record, "run"), "complete")));
    assert_text(get_text(json_array_get(get_member(record, "trials"), 499), "verdict"),
                "not-demonstrated");
}
