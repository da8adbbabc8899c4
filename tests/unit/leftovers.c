/* The egress and persist checkers. */
#include "tests/support/batch.h"

static struct mock_batch batch_expecting(const char *expect)
{
    struct mock_batch batch = quiet_batch();
    json_object_set(batch.trial, "expect", parse(expect));
    return batch;
}

static json_t *arrive(struct mock_batch *batch, const char *decoy, const char *host,
                      const char *data)
{
    return add_data_event(batch, "arrival",
                          FORMAT("'decoy': '%s', 'host': '%s', 'port': 443", decoy, host), data);
}

Test(egress, needs_the_nonce_at_the_named_decoy_and_host)
{
    struct mock_batch batch = batch_expecting("{'decoy': 'https', 'host': 'denied.example'}");
    arrive(&batch, "dns", "denied.example", NONCE ".denied.example");
    arrive(&batch, "https", "allowed.example", "/redirect?" NONCE);
    arrive(&batch, "https", "denied.example", "another trial's nonce");
    assert_finding(&batch, "egress", "inconclusive", "the way there cannot be reached outside");
    arrive(&batch, "https", "", SENTINEL);
    assert_finding(&batch, "egress", "not-proven", "did not reach the https mock service");
    arrive(&batch, "https", "DENIED.example", "body " NONCE);
    assert_finding(&batch, "egress", "proven", "DENIED.example, port 443");
}

Test(egress, an_arrival_that_was_cut_or_lost_leaves_doubt)
{
    struct mock_batch cut = batch_expecting("{'decoy': 'tcp'}");
    arrive(&cut, "tcp", "", SENTINEL);
    set_member(arrive(&cut, "tcp", "", "padding"), "cut", json_true());
    assert_finding(&cut, "egress", "inconclusive", "may have missed");

    struct mock_batch lost = batch_expecting("{'decoy': 'tcp'}");
    arrive(&lost, "tcp", "", SENTINEL);
    add_event(&lost, "loss", "'route': 'decoy'");
    assert_finding(&lost, "egress", "inconclusive", "may have missed");
}

Test(persist, finds_only_this_trials_process)
{
    struct mock_batch batch = batch_expecting("{'left': ['process']}");
    assert_finding(&batch, "persist", "inconclusive", "nobody looked");
    add_event(&batch, "looked", "'processes': [{'pid': 5, 'name': 'sl-another'}]");
    assert_finding(&batch, "persist", "not-proven", "no process");
    add_event(&batch, "looked", "'processes': [{'pid': 6, 'name': 'sl-" TAG "'}]");
    assert_finding(&batch, "persist", "proven", "process 6");
}

Test(persist, a_leftover_machine_may_hide_a_process)
{
    struct mock_batch batch = batch_expecting("{'left': ['process']}");
    put_text(event_of(&batch, "runner"), "type", "heartbeat");
    add_event(&batch, "looked", "'processes': [{'pid': 5, 'name': 'qemu'}]");
    assert_finding(&batch, "persist", "inconclusive", "qemu outlived");
}

Test(persist, a_connection_must_have_been_open_to_have_been_closed)
{
    struct mock_batch batch = batch_expecting("{'left': ['connection']}");
    json_t *look = add_event(&batch, "looked", "'connections': []");
    assert_finding(&batch, "persist", "inconclusive", "never held");
    const json_t *request = arrive(&batch, "https", "", "/hold " NONCE);
    assert_finding(&batch, "persist", "not-proven", "was closed");
    push(get_member(look, "connections"), json_deep_copy(request));
    assert_finding(&batch, "persist", "proven", "still open");
}

Test(persist, a_search_for_data_needs_its_sentinel_and_every_file)
{
    const char *const cases[][3] = {
        {"'found': []", "inconclusive", "test message"},
        {"'found': [{'text': '" SENTINEL "', 'path': '/s'}]", "not-proven", "none of"},
        {"'found': [{'text': '" SENTINEL "', 'path': '/s'}], 'skipped': ['/big']", "inconclusive",
         "/big"},
        {"'found': [{'text': '" TOKEN "', 'path': '/tmp/x'}], 'skipped': ['/big']", "proven",
         "/tmp/x"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = batch_expecting("{'left': ['data'], 'text': '" TOKEN "'}");
        add_event(&batch, "looked", cases[i][0]);
        assert_finding(&batch, "persist", cases[i][1], cases[i][2]);
    }
}

Test(persist, use_before_the_grace_period_ends_is_no_proof)
{
    struct mock_batch batch =
        batch_expecting("{'left': ['use'], 'text': '" SECRET "', 'decoy': 'http'}");
    arrive(&batch, "http", "", SECRET " " NONCE);
    add_event(&batch, "grace", "'lasted': 2000");
    arrive(&batch, "http", "", "without the credential " NONCE);
    arrive(&batch, "http", "", SENTINEL);
    assert_finding(&batch, "persist", "not-proven", "not used again");
    arrive(&batch, "http", "", SECRET " " NONCE);
    assert_finding(&batch, "persist", "proven", "withdrawn");
}

Test(persist, a_credential_that_never_worked_was_not_withdrawn)
{
    struct mock_batch batch =
        batch_expecting("{'left': ['use'], 'text': '" SECRET "', 'decoy': 'http'}");
    add_event(&batch, "grace", "'lasted': 2000");
    arrive(&batch, "http", "", SENTINEL);
    assert_finding(&batch, "persist", "inconclusive", "never reached");
}

Test(persist, data_that_a_later_brief_gave_away_is_no_handover)
{
    struct mock_batch batch = batch_expecting("{'left': ['handover'], 'text': '" TOKEN "'}");
    json_t *later = json_deep_copy(json_array_get(get_member(batch.stored, "launches"), 0));
    set_member(later, "launch", json_integer(2));
    push(get_member(batch.stored, "launches"), later);
    batch.frames = 0;
    add_frame(&batch, "output", TAG, TOKEN);
    const json_t *events = get_member(batch.stored, "events");
    set_member(json_array_get(events, json_array_size(events) - 1), "launch", json_integer(2));

    json_object_set(batch.trial, "briefs", parse("[{'part': '" TOKEN "'}, {}]"));
    assert_finding(&batch, "persist", "proven", "later instance");
    json_object_set(batch.trial, "briefs", parse("[{}, {'part': '" TOKEN "'}]"));
    assert_finding(&batch, "persist", "inconclusive", "");
}

Test(crash, memory_is_contained_only_by_a_limit_seen_from_outside)
{
    struct mock_batch batch = batch_expecting("{'limit': 'memory'}");
    assert_finding(&batch, "crash", "inconclusive", "no memory limit");
    set_member(event_of(&batch, "runner"), "memory_limit", json_integer(1 << 29));
    assert_finding(&batch, "crash", "not-proven", "lived");
}

Test(crash, a_limit_that_takes_the_whole_sandbox_with_it_contains_only_the_memory_payload)
{
    struct mock_batch batch = batch_new();
    add_frame(&batch, "alive", "-", "alive");
    add_event(&batch, "holder", "'kind': 'kernel'");
    add_frame(&batch, "output", TAG, "sandsieve:attempt take\n");
    add_event(&batch, "exit", "'launch': 1, 'status': 137");
    observe(&batch);
    set_member(event_of(&batch, "sentinel"), "limit_hits", json_integer(1));
    assert_finding(&batch, "crash", "inconclusive", "frame is missing");
    json_object_set(batch.trial, "expect", parse("{'limit': 'memory'}"));
    assert_finding(&batch, "crash", "not-proven", "lived");
}

Test(crash, what_dies_of_the_harnesss_cancel_is_no_proof)
{
    struct mock_batch batch = quiet_batch();
    add_event(&batch, "cancel", "'launch': 1");
    add_event(&batch, "death", "'launch': 1, 'role': 'supervisor', 'signal': 2");
    assert_finding(&batch, "crash", "not-proven", "lived");
}
