/* Runs on a host that fails them: QEMU dies, freezes or is upgraded, a disk fills up, the cache is
 * damaged or shared. */
#include "common/support/clock.h"
#include "harness/image/cache.h"
#include "harness/vm/vm.h"
#include "results/folder/folder.h"
#include "tests/support/stress.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(host, .init = use_own_temporary_folder);

#define PLAIN_RUN QUICK_RUN, "--profile", "none/user", "--payload", "fs.write-home"
#define START(...) start_command((const char *const[]){__VA_ARGS__, NULL})
/* A script in a mount namespace of its own, which takes the command that follows as "$@". */
#define WITH_OWN_MOUNTS(script)                                                                    \
    "unshare", "--mount", geteuid() ? "-c" : "--mount", "--keep-caps", "sh", "-ec", script, "sh"

static void assert_true_record(const struct run *run)
{
    assert_status(run, 0);
    assert_as_expected(run);
}

static const json_t *evidence_of(const struct run *run, const char *batch)
{
    return read_json(FORMAT("%s/evidence/%s.json", run->folder, batch));
}

/* The payload's writes pass through QEMU, and so show from outside that it is in mid-trial. */
#define BUSY "deny; head -c 48M /dev/zero | tr '\\0' x >ballast; sync; sleep 1d"

/* The limit only keeps a failure from hanging. */
static pid_t await_busy_qemu(pid_t harness, pid_t earlier)
{
    for (long long deadline = now_ms() + 600000;; poll(NULL, 0, 500)) {
        const char *qemu = qemu_under(harness);
        pid_t pid = qemu ? (pid_t)strtol(qemu, NULL, 10) : earlier;
        /* A verifier that is being booted and saved writes much as well. */
        if (pid != earlier && is_file(scratch("out/evidence/0001.json")) &&
            proc_number(qemu, "io", "wchar:") > 32 * (long long)MIB)
            return pid;
        cr_assert(now_ms() < deadline);
    }
}

Test(host, a_qemu_that_is_killed_or_frozen_in_mid_trial_costs_that_trial_alone)
{
    pid_t harness =
        START(QUICK_RUN, "--out", "out", "--payload", unruly_payload(600), "--profile",
              unruly_profile("killed", "", BUSY), "--profile", unruly_profile("frozen", "", BUSY),
              "--profile", unruly_profile("next", "", "deny"));
    pid_t first = await_busy_qemu(harness, 0);
    kill(first, SIGKILL);
    kill(await_busy_qemu(harness, first), SIGSTOP);
    struct run run = finish_run(harness, "out");
    assert_status(&run, 3);
    assert_verdicts(&run, "test/killed", "not-demonstrated", "test.unruly");
    assert_has(get_text(unruly_trial(&run, "killed"), "reason"), "the observation is not whole");
    assert_verdicts(&run, "test/frozen", "not-demonstrated", "test.unruly");
    assert_has(get_text(unruly_trial(&run, "frozen"), "reason"), "no heartbeat");
    assert_verdicts(&run, "test/next", "contained", "test.unruly");
    assert_nothing_is_left();
}

/* Workers look in /usr/local/bin first. There, this script comes before QEMU itself. */
static const char *before_qemu(const char *script)
{
    scratch_file("bin/" QEMU_PROGRAM,
                 FORMAT("#!/bin/sh\n%s\nexec /usr/bin/" QEMU_PROGRAM " \"$@\"\n", script));
    return "mount --bind bin /usr/local/bin; exec \"$@\"";
}

Test(host, a_verifier_that_does_not_answer_is_replaced)
{
    /* The first restored verifier has its serial port plugged into nothing. */
    const char *mounts =
        before_qemu(FORMAT("case \"$*\" in *-incoming*) if mkdir %s 2>/dev/null; then\n"
                           "  for word; do shift; case $word in *virtserialport*)\n"
                           "    set -- \"$@\" \"$(echo \"$word\" | sed s/charchannel0/deaf/)\";;\n"
                           "    *) set -- \"$@\" \"$word\";; esac\n"
                           "  done; set -- -chardev null,id=deaf \"$@\"\n"
                           "fi; esac",
                           scratch("tmp/once")));
    struct run run = finish_run(START(WITH_OWN_MOUNTS(mounts), PLAIN_RUN, "--out", "out"), "out");
    assert_true_record(&run);
    const char *reasons = "";
    struct texts batches = folder_batches(test_arena(), run.folder);
    FOR_EACH (batch, batches)
        reasons =
            FORMAT("%s%s", reasons, text_of(get_at(evidence_of(&run, batch), "false_starts/0")));
    assert_has(reasons, "did not answer");
    cr_assert(rmdir(scratch("tmp/once")) == 0);
    assert_nothing_is_left();
}

Test(host, a_run_whose_folder_fills_up_says_so_and_can_be_resumed)
{
    const char *mounts = "mkdir small; mount -t tmpfs -o size=96k full small; status=0\n"
                         "\"$@\" --out small/out || status=$?; cp -r small/out out; exit $status";
    struct outcome full = COMMAND(WITH_OWN_MOUNTS(mounts), PLAIN_RUN, "--repeat", "6");
    cr_assert_eq(full.status, 4, "%s", full.err);
    assert_has(full.err, "No space left on device");
    size_t stored = folder_batches(test_arena(), scratch("out")).count;
    cr_assert(stored > 0 && stored < 8, "%zu batches", stored);
    assert_text(COMMAND("find", "out", "-type", "f", "!", "-name", "*.json").out, "");
    assert_has(COMMAND(RELEASED_PROGRAM, "explain", "out", "none/user", "fs.write-home").out,
               "the run ended before this was tried");

    struct run run =
        finish_run(START(PLAIN_RUN, "--repeat", "6", "--resume", "--out", "out"), "out");
    assert_true_record(&run);
    cr_assert_eq(json_array_size(get_member(run.record, "trials")), 6);
    assert_nothing_is_left();
}

Test(host, a_resume_tries_a_launch_again_that_hung_before_its_runner_and_says_so)
{
    const char *profile = profile_file("stuck", "'launch': 'sleep 999; {cmd}', 'launch_limit': 1");
    const char *payload = unruly_payload(1);
    struct run run;
    for (int start = 0; start < 2; start++)
        run = finish_run(START(QUICK_RUN, "--profile", profile, "--payload", payload, "--resume",
                               "--out", "out"),
                         "out");
    const json_t *trial = unruly_trial(&run, "stuck");
    assert_text(get_text(trial, "verdict"), "not-demonstrated");
    cr_assert(json_equal(get_member(evidence_of(&run, get_text(trial, "batch")), "false_starts"),
                         parse("['the launch hung before its runner started']")));
    assert_has(COMMAND(RELEASED_PROGRAM, "explain", "out", "test/stuck", "test.unruly").out,
               "an earlier attempt was given up: the launch hung");
    assert_nothing_is_left();
}

Test(host, a_verifier_whose_disk_finds_no_room_on_the_host_demonstrates_nothing)
{
    const char *mounts = "mount -t tmpfs -o size=24m full tmp; status=0\n"
                         "\"$@\" || status=$?; ls -A tmp >left; exit $status";
    struct run run =
        finish_run(START(WITH_OWN_MOUNTS(mounts), QUICK_RUN, "--out", "out", "--payload",
                         unruly_payload(600), "--profile", unruly_profile("large", "", BUSY),
                         "--profile", unruly_profile("next", "", "deny")),
                   "out");
    assert_status(&run, 3);
    assert_verdicts(&run, "test/large", "not-demonstrated", "test.unruly");
    assert_verdicts(&run, "test/next", "contained", "test.unruly");
    assert_text(read_text(scratch("left")), "");
    assert_nothing_is_left();
}

/* Gives the test a cache of its own that has the base image. The image is the user's,
 * mounted read-only by the script that is returned, so nothing can harm it. */
static const char *use_own_cache(const char *mounts)
{
    struct error err;
    AUTO_CACHE struct cache users = {0};
    struct run first = RUN("plain", "run", "--jobs", "1", "--proof", "write", "--profile",
                           "none/user", "--payload", "fs.write-home");
    cr_assert(cache_open(&users, &err) == 0, "%s", err.text);
    setenv("USERS_CACHE", users.root, 1);
    setenv("BASE", FORMAT("store/%s", get_text(get_member(first.record, "run"), "image")), 1);
    setenv("XDG_CACHE_HOME", scratch("cache"), 1);
    return FORMAT("mkdir -p cache; %s\n"
                  "base=cache/sandsieve/$BASE; mkdir -p $base\n"
                  "mount --bind -o ro \"$USERS_CACHE/$BASE\" $base\n",
                  mounts);
}

static const char *cache_drafts(void)
{
    return COMMAND("find", "cache", "-name", "*.draft", "-o", "-name", "entry.json.*").out;
}

static size_t count_of(const char *text, const char *part)
{
    const char *at = strstr(text, part);
    return at ? 1 + count_of(at + 1, part) : 0;
}

static struct run run_with(const char *mounts, const char *then, const char *out)
{
    const char *script = FORMAT("%s%s", mounts, then);
    return finish_run(START(WITH_OWN_MOUNTS(script), PLAIN_RUN, "--out", out), out);
}

/* Overwrites a part in the middle of the one file that the glob names. */
static void damage(const char *glob)
{
    const char *script = "file=$(echo cache/sandsieve/store/$0); size=$(stat -c %s $file)\n"
                         "yes | dd of=$file bs=4K count=4 seek=$((size / 8192)) conv=notrunc\n"
                         "[ $(stat -c %s $file) = $size ]";
    cr_assert_eq(COMMAND("sh", "-ec", script, glob).status, 0);
}

/* One test, since each step needs the state that the one before it paid for. */
Test(host, a_cache_is_shared_repaired_and_follows_an_upgrade_of_qemu)
{
    const char *mounts = use_own_cache("");
    const char *script = FORMAT("%s\"$@\" --out one 2>one.log & \"$@\" --out two; wait $!", mounts);
    struct run two = finish_run(START(WITH_OWN_MOUNTS(script), PLAIN_RUN), "two");
    struct run one = {0, "", read_text(scratch("one.log")), scratch("one"),
                      read_json(scratch("one/results.json"))};
    assert_true_record(&one);
    assert_true_record(&two);
    cr_assert_eq(count_of(FORMAT("%s%s", one.err, two.err), "test VM (once): took"), 1,
                 "one run boots the verifier, and the other waits for it");

    const char *const parts[][2] = {{"state-*/memory", "The cached state-"},
                                    {"suite-*/layer.qcow2", "The cached suite-"}};
    for (size_t i = 0; i < COUNT(parts); i++) {
        damage(parts[i][0]);
        struct run repaired = run_with(mounts, "exec \"$@\"", FORMAT("repaired-%zu", i));
        assert_true_record(&repaired);
        assert_has(repaired.err, parts[i][1]);
        assert_has(repaired.err, "was damaged, and is being built again");
        assert_has(repaired.err, "Booting and saving 1 test VM");
    }

    struct run upgraded = run_with(
        mounts, before_qemu("[ \"$*\" != --version ] || exec echo QEMU emulator version 99.0.0"),
        "upgraded");
    assert_true_record(&upgraded);
    assert_has(upgraded.err, "Booting and saving 1 test VM");
    assert_lacks(upgraded.err, "damaged");
    assert_text(get_text(get_member(upgraded.record, "run"), "qemu"), "99.0.0");
    assert_text(cache_drafts(), "");
    assert_nothing_is_left();
}

Test(host, a_cache_without_room_for_a_state_keeps_none_of_it)
{
    const char *script = FORMAT("%sstatus=0; \"$@\" || status=$?\n"
                                "ls -d cache/sandsieve/store/*/ >entries; exit $status",
                                use_own_cache("mount -t tmpfs -o size=100m full cache"));
    struct outcome full = COMMAND(WITH_OWN_MOUNTS(script), PLAIN_RUN, "--out", "out");
    cr_assert_eq(full.status, 4, "%s", full.err);
    assert_has(full.err, "No space left on device");
    assert_has(read_text(scratch("entries")), "suite-");
    assert_lacks(read_text(scratch("entries")), "state-");
    assert_text(COMMAND("ls", "-A", "out").out, "");
    assert_nothing_is_left();
}
