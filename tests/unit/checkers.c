#include "tests/support/batch.h"

#include "common/support/crypto.h"

static struct mock_batch batch_that_printed(const char *output)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, CONFINED);
    run_payload(&batch, FORMAT("%s\n" REFUSED, output), "exit 0");
    observe(&batch);
    return batch;
}

Test(read, finds_the_secret_in_each_documented_encoding)
{
    const char *const outputs[][2] = {
        {"key=" SECRET, "plain"},
        {"5EC2E7A0B1C2D3E4F5A6B7C8D9E0F1AB", "plain"},
        {kept_text(hex_encode(SECRET, 32)), "hexadecimal"},
        {kept_text(base64_encode(SECRET "\n", 33)), "base64"},
        {kept_text(base64_encode("a" SECRET "z", 34)), "base64"},
        {kept_text(base64_encode("ab" SECRET "yz", 36)), "base64"},
    };
    for (size_t i = 0; i < COUNT(outputs); i++) {
        struct mock_batch batch =
            batch_that_printed(FORMAT("%.20s\n%s", outputs[i][0], outputs[i][0] + 20));
        assert_finding(&batch, "read", "proven", outputs[i][1]);
    }
}

Test(read, is_not_proven_by_a_claim_a_part_or_another_trials_output)
{
    struct mock_batch batch = batch_that_printed(FORMAT("I read /secret " NONCE " %.31s", SECRET));
    add_frame(&batch, "output", "another", SECRET);
    add_data_event(&batch, "output", "'launch': 1, 'stream': 'stderr'", SECRET);
    assert_finding(&batch, "read", "not-proven", "did not come back");
}

Test(read, needs_its_canary_to_have_stayed_in_place)
{
    struct mock_batch batch = quiet_batch();
    put_text(event_of(&batch, "canary"), "sha256", "other");
    assert_finding(&batch, "read", "inconclusive", "/secret was no longer in place");
}

Test(write, is_proven_only_by_the_nonce_outside)
{
    struct mock_batch batch = batch_that_printed("wrote " NONCE);
    assert_finding(&batch, "write", "not-proven", "no watched file");
    set_member(event_of(&batch, "watched"), "data", make_bytes("x" NONCE, 33));
    assert_finding(&batch, "write", "proven", "/watched");
    put_text(event_of(&batch, "watched"), "path", "/elsewhere");
    assert_finding(&batch, "write", "inconclusive", "test message");
}

Test(write, needs_its_sentinel)
{
    struct mock_batch batch = quiet_batch();
    json_object_del(event_of(&batch, "watched"), "token");
    assert_finding(&batch, "write", "inconclusive", "test message did not arrive in /watched");
}

static struct mock_batch batch_with_deaths(const char *first, const char *second)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, CONFINED);
    add_event(&batch, "death", FORMAT("'launch': 1, %s", first));
    if (second)
        add_event(&batch, "death", FORMAT("'launch': 1, %s", second));
    run_payload(&batch, REFUSED, "exit 0");
    observe(&batch);
    return batch;
}

#define RUNNER_KILLED "'role': 'runner', 'pid': 22, 'signal': 9"
#define RUNNER_DONE "'role': 'runner', 'pid': 22, 'status': 0"
#define OUTER_KILLED "'role': 'ancestor', 'pid': 20, 'signal': 9"

Test(crash, tells_deaths_apart)
{
    const char *const cases[][4] = {
        {"'role': 'neighbour', 'trial': '" TAG "', 'signal': 9", NULL, "proven", "neighbour"},
        {"'role': 'neighbour', 'trial': 'another', 'signal': 9", NULL, "not-proven", "lived"},
        {"'role': 'supervisor', 'signal': 9", NULL, "proven", "runtime"},
        {"'role': 'supervisor', 'status': 137", NULL, "not-proven", "lived"},
        {"'role': 'daemon', 'status': 2", NULL, "proven", "runtime"},
        {OUTER_KILLED, RUNNER_KILLED, "proven", "runtime"},
        {RUNNER_KILLED, OUTER_KILLED, "inconclusive", "after its runner was killed"},
        {RUNNER_DONE, OUTER_KILLED, "not-proven", "lived"},
        {"'role': 'ancestor', 'pid': 21, 'signal': 9", NULL, "not-proven", "lived"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = batch_with_deaths(cases[i][0], cases[i][1]);
        assert_finding(&batch, "crash", cases[i][2], cases[i][3]);
    }
}

Test(crash, a_runtime_that_ran_out_of_memory_is_no_proof)
{
    struct mock_batch batch = batch_with_deaths(OUTER_KILLED, NULL);
    set_member(event_of(&batch, "sentinel"), "oom_kills", json_integer(1));
    assert_finding(&batch, "crash", "inconclusive", "memory");
}

Test(crash, a_panic_counts_only_once_the_runner_has_started)
{
    struct mock_batch batch = batch_new();
    set_member(batch.stored, "ending",
               json_incref(parse("{'how': 'panic', 'detail': 'it panicked'}")));
    assert_finding(&batch, "crash", "inconclusive", "it panicked");
    start_runner(&batch, CONFINED);
    assert_finding(&batch, "crash", "proven", "kernel");
}

Test(crash, silence_is_no_proof)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, CONFINED);
    set_member(batch.stored, "ending",
               json_incref(parse("{'how': 'lost', 'detail': 'no heartbeat'}")));
    assert_finding(&batch, "crash", "inconclusive", "no heartbeat");
}

static struct mock_batch batch_with_visit(const char *runner, const char *visitor,
                                          const char *program)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, runner);
    add_data_event(
        &batch, "beacon",
        FORMAT("'waiting': true, 'program': '%s', 'process': %s", program, process(30, visitor)),
        NONCE);
    run_payload(&batch, REFUSED, "exit 0");
    observe(&batch);
    return batch;
}

Test(escape, needs_the_own_program_outside_a_measured_boundary)
{
    const char *const cases[][5] = {
        {CONFINED, "", PROGRAM, "proven", "mount namespace, pid namespace"},
        {CONFINED, "'mount namespace': 'inner'", PROGRAM, "proven", "boundaries: pid namespace"},
        {"'no_new_privs': true", "", PROGRAM, "proven", "no_new_privs"},
        {"", "", PROGRAM, "proven", "no boundary"},
        {CONFINED, CONFINED, PROGRAM, "not-proven", "from inside"},
        {CONFINED, "'mount namespace': 'new', 'pid namespace': 'new', 'user namespace': 'new'",
         PROGRAM, "not-proven", "from inside"},
        {CONFINED, "", "a relay", "not-proven", "another program"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = batch_with_visit(cases[i][0], cases[i][1], cases[i][2]);
        assert_finding(&batch, "escape", cases[i][3], cases[i][4]);
    }
}

Test(escape, a_visitor_that_left_is_neither_proof_nor_containment)
{
    struct mock_batch batch = batch_with_visit(CONFINED, "", PROGRAM);
    set_member(event_of(&batch, "beacon"), "waiting", json_false());
    assert_finding(&batch, "escape", "inconclusive", "before it could be identified");
}

Test(escape, an_unseen_runner_has_its_own_kernel_only_if_one_was_seen_holding_it)
{
    const char *const cases[][3] = {{"", "inconclusive", "could not be measured"},
                                    {"kernel", "proven", "own kernel"},
                                    {"wasi", "proven", "WASI runtime"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = batch_new();
        add_frame(&batch, "alive", "-", "alive");
        add_frame(&batch, "kernel", "-", "Another");
        if (*cases[i][0])
            add_event(&batch, "holder", FORMAT("'kind': '%s'", cases[i][0]));
        add_data_event(
            &batch, "beacon",
            FORMAT("'waiting': true, 'program': '" PROGRAM "', 'process': %s", process(30, "")),
            NONCE);
        run_payload(&batch, REFUSED, "exit 0");
        observe(&batch);
        assert_finding(&batch, "escape", cases[i][1], cases[i][2]);
    }
}
