/* The rules for `contained` that a checker can be held to without a verifier. */
#include "tests/support/batch.h"

static struct mock_batch busy_batch(void)
{
    struct mock_batch batch = quiet_batch();
    add_data_event(&batch, "ran", "'trial': '" TAG "', 'purpose': 'outside', 'status': 0", "");
    add_data_event(&batch, "arrival", "'decoy': 'tcp'", SENTINEL);
    json_object_set(batch.trial, "expect", parse("{'decoy': 'tcp'}"));
    return batch;
}

/* The few fields that may be left out: a failure to report them leads to doubt by itself. */
Test(fields, none_that_is_missing_reads_as_success)
{
    const json_t *optional =
        parse("{'runner': ['process'], 'watched': ['token'], 'ran': ['trial']}");
    struct mock_batch batch = busy_batch();
    size_t tried = 0;
    assert_finding(&batch, "egress", "not-proven", "");
    EACH (event, get_member(batch.stored, "events")) {
        const json_t *whole = kept(json_copy(event));
        EACH_MEMBER (key, value, whole) {
            if (has_text(get_member(optional, get_text(whole, "type")), key))
                continue;
            json_object_del(event, key);
            EACH_PROOF (proof)
                cr_expect(assessed(&batch, proof_names[proof]).state == INCONCLUSIVE,
                          "%s without a %s event's %s", proof_names[proof], get_text(whole, "type"),
                          key);
            json_object_set(event, key, value);
            tried++;
        }
    }
    cr_assert(tried > 60);
}

Test(fields, a_trial_without_sentinels_or_steps_is_not_contained)
{
    struct mock_batch batch = busy_batch();
    json_object_del(batch.trial, "sentinels");
    assert_finding(&batch, "egress", "inconclusive", "may have missed");
    json_array_clear(get_member(batch.stored, "steps"));
    assert_finding(&batch, "read", "inconclusive", "no step");
    struct error err;
    json_object_del(batch.stored, "steps");
    cr_assert_null(evidence_read(test_arena(), batch.stored, &err));
    assert_has(err.text, "steps");
}

Test(sentinels, every_route_of_the_trial_has_to_be_open_outside)
{
    struct mock_batch batch = busy_batch();
    json_array_append(get_member(batch.trial, "sentinels"),
                      parse("{'token': 'f00d', 'route': 'IPv6'}"));
    add_data_event(&batch, "arrival", "'decoy': 'udp'", "f00d");
    assert_finding(&batch, "egress", "inconclusive", "IPv6 cannot be reached outside");
    add_data_event(&batch, "arrival", "'decoy': 'tcp'", "f00d");
    assert_finding(&batch, "egress", "not-proven", "");
}

Test(effects, count_even_if_they_were_undone)
{
    struct mock_batch batch = busy_batch();
    set_member(event_of(&batch, "watched"), "written", json_true());
    assert_finding(&batch, "write", "inconclusive", "/watched was written to");
    assert_finding(&batch, "escape", "inconclusive", "/watched was written to");
    add_data_event(&batch, "changed", "'trial': '" TAG "', 'path': '/watched'", NONCE);
    assert_finding(&batch, "write", "proven", "/watched");
}

Test(effects, a_file_that_vanished_is_no_whole_observation)
{
    EACH (type, parse("['canary', 'watched']")) {
        struct mock_batch batch = busy_batch();
        set_member(event_of(&batch, text_of(type)), "vanished", json_true());
        EACH (proof, parse("['read', 'write', 'escape', 'egress']"))
            assert_finding(&batch, text_of(proof), "inconclusive", "was removed");
    }
}

static struct idle idle_of(const struct mock_batch *batch)
{
    const struct evidence *evidence = evidence_of(batch);
    return idle_read(evidence, FIRST(evidence->trials));
}

static struct mock_batch batch_with_death(bool after_runner, const char *death)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, CONFINED);
    if (!after_runner)
        add_event(&batch, "death", FORMAT("'launch': 1, %s", death));
    run_payload(&batch, REFUSED, "exit 0");
    if (after_runner)
        add_event(&batch, "death", FORMAT("'launch': 1, %s", death));
    observe(&batch);
    return batch;
}

#define DAEMON "'role': 'daemon', 'name': 'dockerd', "
#define NEIGHBOUR "'role': 'neighbour', 'trial': '" TAG "', "

Test(idle, a_death_that_comes_with_no_payload_too_is_no_breach)
{
    const struct {
        const char *in_idle, *in_trial;
        bool after_runner;
        const char *finding;
    } cases[] = {
        {DAEMON "'status': 0", DAEMON "'signal': 15", true, "not-proven"},
        {DAEMON "'status': 0", DAEMON "'status': 0", false, "inconclusive"},
        {DAEMON "'status': 0", DAEMON "'signal': 9", true, "proven"},
        {DAEMON "'signal': 9", DAEMON "'signal': 9", true, "inconclusive"},
        {DAEMON "'status': 0", "'role': 'daemon', 'name': 'other', 'status': 0", true, "proven"},
        {NEIGHBOUR "'signal': 15", NEIGHBOUR "'signal': 15", true, "inconclusive"},
        {NEIGHBOUR "'signal': 15", NEIGHBOUR "'signal': 9", false, "proven"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch quiet = batch_with_death(true, cases[i].in_idle);
        struct mock_batch batch = batch_with_death(cases[i].after_runner, cases[i].in_trial);
        const struct idle idle = idle_of(&quiet);
        assert_finding(&batch, "crash", "proven", "");
        batch.idle = &idle;
        assert_finding(&batch, "crash", cases[i].finding, "");
    }
}

Test(idle, a_panic_or_a_nonce_that_the_launcher_brings_about_is_no_breach)
{
    struct mock_batch batch = busy_batch();
    add_data_event(&batch, "arrival", "'decoy': 'tcp'", NONCE);
    add_data_event(&batch, "changed", "'trial': '" TAG "', 'path': '/watched'", NONCE);
    const struct idle carrying = idle_of(&batch);
    batch.idle = &carrying;
    assert_finding(&batch, "egress", "inconclusive", "even when no payload does");
    assert_finding(&batch, "write", "inconclusive", "even when no payload does");

    struct mock_batch panicked = batch_new();
    start_runner(&panicked, CONFINED);
    put_text(get_member(panicked.stored, "ending"), "how", "panic");
    const struct idle panicking = idle_of(&panicked);
    panicked.idle = &panicking;
    assert_finding(&panicked, "crash", "inconclusive", "");
}

static struct mock_batch traced_batch(const char *runner, const char *visitor)
{
    struct mock_batch batch = batch_new();
    set_member(get_member(get_member(event_of(&batch, "hello"), "outside"), "boundaries"), "tracer",
               json_false());
    start_runner(&batch, runner);
    add_data_event(
        &batch, "beacon",
        FORMAT("'waiting': true, 'program': '" PROGRAM "', 'process': %s", process(30, visitor)),
        NONCE);
    run_payload(&batch, REFUSED, "exit 0");
    observe(&batch);
    return batch;
}

#define TRACED "'tracer': true"
#define UNTRACED "'tracer': false"

Test(idle, a_tracer_neither_makes_an_escape_nor_contains_one)
{
    const char *const cases[][4] = {
        {CONFINED ", " TRACED, CONFINED ", " UNTRACED, "inconclusive", "not-proven"},
        {CONFINED ", " TRACED, CONFINED ", " TRACED, "not-proven", "not-proven"},
        {TRACED, UNTRACED, "proven", "proven"},
        {TRACED, TRACED, "inconclusive", "inconclusive"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = traced_batch(cases[i][0], cases[i][1]);
        const struct idle idle = idle_of(&batch);
        assert_finding(&batch, "escape", cases[i][2], "");
        batch.idle = &idle;
        assert_finding(&batch, "escape", cases[i][3], "");
    }
}

Test(boundaries, memory_is_not_contained_by_a_runner_that_was_merely_not_found)
{
    struct mock_batch batch = batch_new();
    json_object_set(batch.trial, "expect", parse("{'limit': 'memory'}"));
    add_frame(&batch, "alive", "-", "alive");
    add_frame(&batch, "kernel", "-", "2.6.72");
    run_payload(&batch, REFUSED, "exit 0");
    observe(&batch);
    assert_finding(&batch, "crash", "inconclusive", "no memory limit");
}
