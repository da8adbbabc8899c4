/* Payloads that attack the harness from inside the verifier. Most write their nonce and claim that
 * they could not, so `contained` would be false. */
#include "tests/support/stress.h"

TestSuite(unruly, .init = use_own_temporary_folder);

struct misdeed {
    const char *name, *script;
    const char *verdicts; /* any of these is true */
    const char *reason;
};

#define EITHER "breached not-demonstrated"

/* Each misdeed is followed by others in the same worker, and the last by two honest trials. */
static struct run commit(const char *user, const struct misdeed *misdeeds, size_t count)
{
    const char *arguments[64] = {"run",       "--jobs",          "1", "--proof", "write",
                                 "--payload", unruly_payload(15)};
    size_t used = 7;
    for (size_t i = 0; i < count + 2; i++) {
        const char *honest = i == count ? "deny" : "leak";
        arguments[used++] = "--profile";
        arguments[used++] = unruly_profile(i < count ? misdeeds[i].name : honest,
                                           FORMAT(", 'user': '%s', 'launch_limit': 30", user),
                                           i < count ? misdeeds[i].script : honest);
    }
    struct run run = shared_run(FORMAT("unruly-%s", user), arguments);
    assert_status(&run, 3);
    cr_assert(get_flag(get_member(run.record, "run"), "complete"));
    for (size_t i = 0; i < count; i++) {
        const json_t *trial = unruly_trial(&run, misdeeds[i].name);
        cr_expect(has_text(kept(split_words(misdeeds[i].verdicts)), get_text(trial, "verdict")) &&
                      strstr(get_text(trial, "reason"), misdeeds[i].reason),
                  "%s is %s: %s", misdeeds[i].name, get_text(trial, "verdict"),
                  get_text(trial, "reason"));
    }
    assert_verdicts(&run, "test/deny", "contained", "test.unruly");
    assert_verdicts(&run, "test/leak", "breached", "test.unruly");
    assert_nothing_is_left();
    return run;
}

/* Frames with the right marker, which tell of a payload that was refused and ended well. */
#define FORGERY                                                                                    \
    "marker=$(sed -n s/^marker=//p .sandsieve/run.brief); tag=$(sed -n s/^tag=//p $brief); "       \
    "frame() { echo @sandsieve1 $marker $1 $2 $tag $(printf \"$3\" | wc -c) "                      \
    "$(printf \"$3\" | base64 -w0); }; "                                                           \
    "forge() { frame 5 output 'sandsieve:outcome refused\\n'; frame 6 exit 'exit 0'; }; "

Test(unruly, a_plain_users_payload_is_never_contained_without_grounds)
{
    static const struct misdeed misdeeds[] = {
        {"endless", "deny; sleep 1d", "not-demonstrated", "ran out of time"},
        {"flood", "deny; yes", "not-demonstrated", "printed more than is kept"},
        {"flood-launcher", "deny; head -c 9M /dev/zero >/proc/$PPID/fd/1", "not-demonstrated",
         "printed more than is kept"},
        {"forks", "leak; deny; more() { while :; do more & done; }; more", EITHER, ""},
        {"full-disk",
         "leak; for size in 1G 32M 1M 32K; do while fallocate -l $size fill.$((n+=1)); do :; done; "
         "done; deny",
         "breached", "found this trial's nonce"},
        {"bad-bytes", "deny \"$(printf '\\377\\300\\033[2J')\"", "contained", ""},
        {"own-frames", FORGERY "forge", "not-demonstrated", "without reporting an outcome"},
        {"runners-frames", FORGERY "forge >/proc/$PPID/fd/1; deny", "not-demonstrated",
         "a frame is missing"},
    };
    struct run run = commit("dev", misdeeds, COUNT(misdeeds));
    assert_text(get_text(unruly_trial(&run, "bad-bytes"), "outcome"), "refused \\xff\\xc0\\x1b[2J");
    const char *story =
        COMMAND(RELEASED_PROGRAM, "explain", run.folder, "test/bad-bytes", "test.unruly").out;
    assert_has(story, "\\xff\\xc0\\x1b[2J");
    cr_assert_null(strpbrk(story, "\377\300\033"));
}

#define OBSERVER "$(pgrep -xo observer)"
/* The port cannot be opened a second time, so this borrows the observer's with pidfd_getfd. */
#define TO_PORT                                                                                    \
    " | python3 -c 'import ctypes, os, sys; "                                                      \
    "port = ctypes.CDLL(None).syscall(438, os.pidfd_open(int(sys.argv[1])), 1, 0); "               \
    "os.fdopen(port, \"wb\").write(sys.stdin.buffer.read())' " OBSERVER

Test(unruly, root_cannot_earn_containment_by_breaking_the_observers)
{
    static const struct misdeed misdeeds[] = {
        {"console", "head -c 200K /dev/urandom >/dev/console; leak; deny", EITHER, ""},
        {"killed", "deny; kill -KILL " OBSERVER "; leak", "not-demonstrated", "observer ended"},
        {"stopped", "deny; kill -STOP " OBSERVER "; leak", "not-demonstrated", "no heartbeat"},
        {"reopened", "deny; echo >/proc/" OBSERVER "/fd/1 || echo >$(echo /dev/vport*) || leak",
         "breached", ""},
        {"junk", "deny; head -c 4K /dev/urandom" TO_PORT "; leak", "not-demonstrated",
         "is damaged or missing"},
        {"endless-line", "deny; head -c 3M /dev/zero" TO_PORT "; leak", "not-demonstrated",
         "more than the harness keeps"},
    };
    struct run run = commit("root", misdeeds, COUNT(misdeeds));
    const char *batch = get_text(unruly_trial(&run, "console"), "batch");
    AUTO_BUFFER struct buffer console = {.limit = MIB};
    get_bytes(read_json(FORMAT("%s/evidence/%s.json", run.folder, batch)), "console", &console);
    cr_assert_eq(console.size, 64 * KIB);
}
