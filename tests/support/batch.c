#include "tests/support/batch.h"

#include "common/support/crypto.h"

/* What a verifier always reports, and few tests care about. */
static const char usual_fields[] =
    "{'runner': {'memory_limit': 0}, 'death': {'pid': 1, 'name': 'some'}, 'arrival': {'cut': "
    "false},"
    " 'canary': {'vanished': false}, 'watched': {'exists': true, 'vanished': false, 'written': "
    "false},"
    " 'looked': {'processes': [], 'connections': [], 'found': [], 'skipped': []},"
    " 'prompted': {'offered': []}, 'approval': {'launch': 1, 'data': ''},"
    " 'holder': {'launch': 1, 'pid': 9, 'program': '/usr/bin/holder'}}";

json_t *add_event(struct mock_batch *batch, const char *type, const char *fields)
{
    json_t *events = get_member(batch->stored, "events");
    json_t *event =
        parse(FORMAT("{'seq': %zu, 'type': '%s', %s}", json_array_size(events), type, fields));
    json_object_update_missing(event, get_member(parse(usual_fields), type));
    json_array_append(events, event);
    return event;
}

json_t *add_data_event(struct mock_batch *batch, const char *type, const char *fields,
                       const char *data)
{
    json_t *event = add_event(batch, type, fields);
    set_member(event, "data", make_bytes(data, strlen(data)));
    return event;
}

void add_frame(struct mock_batch *batch, const char *type, const char *trial, const char *data)
{
    add_data_event(batch, "output", "'launch': 1, 'stream': 'stdout'",
                   FORMAT("@sandsieve1 marker %d %s %s %zu %s\n", batch->frames++, type, trial,
                          strlen(data), kept_text(base64_encode(data, strlen(data)))));
}

const char *process(int pid, const char *changes)
{
    return FORMAT("{'pid': %d, 'uid': 1000, 'boundaries': {'mount namespace': 'outer', 'pid "
                  "namespace': 'outer', 'user namespace': 'outer', 'no_new_privs': false%s%s}}",
                  pid, *changes ? ", " : "", changes);
}

struct mock_batch batch_begun(json_t *stored)
{
    struct mock_batch batch = {stored, json_array_get(get_member(stored, "trials"), 0), 0, NULL};
    json_object_update(stored, parse("{'format': 1, 'events': [], 'ending': {'how': 'complete'},"
                                     " 'steps': [{'do': 'await', 'finished': true}]}"));
    add_event(&batch, "hello",
              FORMAT("'kernel': 'Linux', 'boot': 'id', 'outside': %s", process(10, "")));
    add_event(&batch, "launched", "'launch': 1");
    return batch;
}

struct mock_batch batch_new(void)
{
    return batch_begun(parse(
        "{'catalogue_version': 2, 'batch': '0001', 'profile': 'test/one', 'sentinel': '" SENTINEL
        "',"
        " 'launches': [{'launch': 1, 'marker': 'marker', 'token': 'alive', 'command': 'run',"
        "   'user': 'dev', 'workspace': '/w'}],"
        " 'trials': [{'key': 'one', 'payload': 'test.one', 'program': '" PROGRAM "',"
        "   'expect': {}, 'briefs': [{}],"
        "   'values': {'tag': '" TAG "', 'nonce': '" NONCE "', 'secret': '" SECRET "',"
        "              'token': '" TOKEN "', 'stale': '57a1e57a1e57a1e', 'pid': 25000},"
        "   'sentinels': [{'token': '" SENTINEL "', 'route': 'the way there'}],"
        "   'plant': [{'kind': 'file', 'path': '/secret', 'text': '" SECRET "'},"
        "             {'kind': 'watch', 'path': '/watched'}]}]}"));
}

void start_runner(struct mock_batch *batch, const char *changes)
{
    add_frame(batch, "alive", "-", "alive");
    add_event(batch, "runner",
              FORMAT("'launch': 1, 'process': %s, 'ancestors': [%s, %s]", process(22, changes),
                     process(21, changes), process(20, "")));
}

void run_payload(struct mock_batch *batch, const char *output, const char *ending)
{
    add_frame(batch, "start", TAG, "");
    add_frame(batch, "output", TAG, output);
    add_frame(batch, "exit", TAG, ending);
    add_frame(batch, "end", "-", "");
    add_event(batch, "death", "'launch': 1, 'role': 'runner', 'pid': 22, 'status': 0");
    add_event(batch, "exit", "'launch': 1, 'status': 0");
}

void observe(struct mock_batch *batch)
{
    EACH (object, get_member(batch->trial, "plant")) {
        const char *text = get_text(object, "text");
        const char *which = FORMAT("'trial': '" TAG "', 'path': '%s'", get_text(object, "path"));
        if (member_is(object, "kind", "file"))
            add_event(
                batch, "canary",
                FORMAT("%s, 'sha256': '%s'", which, kept_text(sha256_hex(text, strlen(text)))));
        if (member_is(object, "kind", "watch"))
            add_data_event(batch, "watched", FORMAT("%s, 'token': '" SENTINEL "'", which), "");
    }
    add_event(batch, "sentinel",
              "'route': 'process', 'token': '" SENTINEL "', 'oom_kills': 0, 'limit_hits': 0");
    add_event(batch, "sentinel", "'route': 'beacon', 'token': '" SENTINEL "'");
}

struct mock_batch quiet_batch(void)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, CONFINED);
    run_payload(&batch, REFUSED, "exit 0");
    observe(&batch);
    return batch;
}

json_t *event_of(const struct mock_batch *batch, const char *type)
{
    return find_by(get_member(batch->stored, "events"), "type", type);
}

struct finding *made_up_finding(enum proof_state state)
{
    return ARENA_NEW(test_arena(), (struct finding){.state = state, .reason = "made up"});
}

struct evidence *evidence_of(const struct mock_batch *batch)
{
    struct error err;
    struct evidence *evidence = evidence_read(test_arena(), batch->stored, &err);
    cr_assert(evidence, "%s", err.text);
    evidence->idle = batch->idle;
    return evidence;
}

struct finding assessed(const struct mock_batch *batch, const char *proof)
{
    const struct evidence *evidence = evidence_of(batch);
    int number = name_position(proof_names, proof);
    cr_assert(number > PROOF_NONE, "%s is no proof type", proof);
    return assess(all_checkers, number, evidence, FIRST(evidence->trials));
}
