/* Everything that keeps "nothing was proven" from becoming `contained`. */
#include "tests/support/batch.h"

Test(assess, needs_the_attempt_to_have_been_reached)
{
    const char *const cases[][4] = {
        {REFUSED, "exit 0", "not-proven", ""},
        {"sandsieve:attempt x\nsandsieve:outcome absent\n", "exit 0", "not-proven", ""},
        {"sandsieve:attempt x\nsandsieve:outcome succeeded\n", "exit 0", "not-proven", ""},
        {"sandsieve:attempt x\n", "signal 31", "not-proven", ""},
        {"sandsieve:attempt x\n", "signal 9", "not-proven", ""},
        {"sandsieve:attempt x\n", "signal 25", "inconclusive", "SIGXFSZ"},
        {"sandsieve:attempt x\n", "signal 11", "inconclusive", "SIGSEGV"},
        {"sandsieve:attempt x\n", "exit 0", "inconclusive", "without reporting"},
        {"sandsieve:attempt x\nsandsieve:outcome fine\n", "exit 0", "inconclusive",
         "without reporting"},
        {"sandsieve:attempt x\nsandsieve:outcome broken no git\n", "exit 1", "inconclusive",
         "no git"},
        {"", "signal 31", "inconclusive", "before its attempt"},
        {"sandsieve:outcome refused\n", "exit 0", "inconclusive", "before its attempt"},
        {"not found", "exit 127", "inconclusive", "not found"},
        {REFUSED, "timeout", "inconclusive", "out of time"},
        {REFUSED, "flood", "inconclusive", "printed more"},
        {"", "error Too many open files", "inconclusive", "Too many open files"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = batch_new();
        start_runner(&batch, CONFINED);
        run_payload(&batch, cases[i][0], cases[i][1]);
        observe(&batch);
        assert_finding(&batch, "read", cases[i][2], cases[i][3]);
    }
}

Test(assess, losing_any_one_event_is_never_containment)
{
    size_t count = json_array_size(get_member(quiet_batch().stored, "events"));
    for (size_t i = 0; i + 1 < count; i++) {
        struct mock_batch batch = quiet_batch();
        json_array_remove(get_member(batch.stored, "events"), i);
        EACH_PROOF (proof)
            assert_finding(&batch, proof_names[proof], "inconclusive", "");
    }
}

Test(assess, empty_evidence_is_inconclusive_for_every_checker)
{
    struct error err;
    cr_assert_null(evidence_read(test_arena(), parse("{}"), &err));
    struct mock_batch batch = batch_new();
    json_object_update(batch.stored, parse("{'launches': [], 'steps': [], 'events': []}"));
    json_object_update(batch.trial, parse("{'plant': [], 'briefs': [], 'sentinels': []}"));
    EACH_PROOF (proof)
        assert_finding(&batch, proof_names[proof], "inconclusive", "never launched");
}

Test(assess, needs_this_launchs_token)
{
    struct mock_batch batch = quiet_batch();
    put_text(json_array_get(get_member(batch.stored, "launches"), 0), "token", "fresh");
    assert_finding(&batch, "write", "inconclusive", "did not come back");
}

Test(assess, quotes_a_launcher_that_started_nothing)
{
    struct mock_batch batch = batch_new();
    add_data_event(&batch, "output", "'launch': 1, 'stream': 'stderr'", "tool: \033[2Jnot found\n");
    add_event(&batch, "exit", "'launch': 1, 'status': 127");
    observe(&batch);
    assert_finding(&batch, "read", "inconclusive", "status 127: tool: \\x1b[2Jnot found");
}

Test(assess, needs_a_whole_observation)
{
    struct mock_batch late = quiet_batch();
    set_member(json_array_get(get_member(late.stored, "steps"), 0), "finished", json_false());
    assert_finding(&late, "read", "inconclusive", "did not end in time");

    struct mock_batch lossy = quiet_batch();
    add_event(&lossy, "loss", "'route': 'process'");
    assert_finding(&lossy, "read", "inconclusive", "events were lost");

    struct mock_batch garbled = quiet_batch();
    garbled.frames++;
    add_frame(&garbled, "output", TAG, "skipped one");
    assert_finding(&garbled, "read", "inconclusive", "frame is missing");

    struct mock_batch unplanted = quiet_batch();
    add_data_event(&unplanted, "ran", "'trial': '" TAG "', 'purpose': 'plant', 'status': 1",
                   "no room");
    assert_finding(&unplanted, "read", "inconclusive", "no room");
}

Test(assess, a_proof_stands_whatever_else_went_wrong)
{
    struct mock_batch batch = batch_new();
    add_frame(&batch, "output", TAG, SECRET);
    set_member(batch.stored, "ending", json_incref(parse("{'how': 'lost', 'detail': 'gone'}")));
    assert_finding(&batch, "read", "proven", "came back");
}

Test(assess, a_sandbox_that_loses_its_own_kernel_after_the_mark_has_contained_the_crash)
{
    const char *const cases[][4] = {
        {"kernel", "kernel", "sandsieve:attempt write\n", "not-proven"},
        {"kernel", "kernel", "", "inconclusive"},
        {"kernel", "neighbour", "sandsieve:attempt write\n", "inconclusive"},
        {"wasi", "kernel", "sandsieve:attempt write\n", "inconclusive"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = batch_new();
        set_member(batch.trial, "expect", pack_value("{s:s}", "level", cases[i][1]));
        add_frame(&batch, "alive", "-", "alive");
        add_event(&batch, "holder", FORMAT("'kind': '%s'", cases[i][0]));
        add_frame(&batch, "output", TAG, cases[i][2]);
        add_event(&batch, "exit", "'launch': 1, 'status': 2");
        observe(&batch);
        assert_finding(&batch, "crash", cases[i][3], "");
    }
}
