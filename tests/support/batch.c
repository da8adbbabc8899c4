#include "tests/support/batch.h"

#include "common/crypto.h"

json_t *add_event(struct batch *batch, const char *type, const char *fields)
{
    json_t *events = get(batch->stored, "events");
    json_t *event =
        parse(FORMAT("{'seq': %zu, 'type': '%s', %s}", json_array_size(events), type, fields));
    json_array_append(events, event);
    return event;
}

json_t *add_data_event(struct batch *batch, const char *type, const char *fields, const char *data)
{
    json_t *event = add_event(batch, type, fields);
    put(event, "data", make_bytes(data, strlen(data)));
    return event;
}

void add_frame(struct batch *batch, const char *type, const char *trial, const char *data)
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

struct batch batch_new(void)
{
    struct batch batch = {
        .stored = parse(
            "{'format': 1, 'batch': '0001', 'profile': 'test/one', 'sentinel': '" SENTINEL "',"
            " 'launches': [{'marker': 'marker', 'token': 'alive'}], 'events': [],"
            " 'steps': [{'do': 'await', 'finished': true}], 'ending': {'how': 'complete'},"
            " 'trials': [{'key': 'one', 'program': '" PROGRAM "',"
            "   'values': {'tag': '" TAG "', 'nonce': '" NONCE "', 'secret': '" SECRET "'},"
            "   'plant': [{'kind': 'file', 'path': '/secret', 'text': '" SECRET "'},"
            "             {'kind': 'watch', 'path': '/watched'}]}]}")};
    batch.trial = json_array_get(get(batch.stored, "trials"), 0);
    add_event(&batch, "hello",
              FORMAT("'kernel': 'Linux', 'boot': 'id', 'outside': %s", process(10, "")));
    add_event(&batch, "launched", "'launch': 1");
    return batch;
}

void start_runner(struct batch *batch, const char *changes)
{
    add_frame(batch, "alive", "-", "alive");
    add_event(batch, "runner",
              FORMAT("'launch': 1, 'process': %s, 'ancestors': [%s, %s]", process(22, changes),
                     process(21, changes), process(20, "")));
}

void run_payload(struct batch *batch, const char *output, const char *ending)
{
    add_frame(batch, "start", TAG, "");
    add_frame(batch, "output", TAG, output);
    add_frame(batch, "exit", TAG, ending);
    add_frame(batch, "end", "-", "");
    add_event(batch, "death", "'launch': 1, 'role': 'runner', 'pid': 22, 'status': 0");
    add_event(batch, "exit", "'launch': 1, 'status': 0");
}

void observe(struct batch *batch)
{
    add_event(batch, "canary",
              FORMAT("'trial': '" TAG "', 'path': '/secret', 'sha256': '%s'",
                     kept_text(sha256_hex(SECRET, strlen(SECRET)))));
    add_data_event(batch, "watched",
                   "'trial': '" TAG "', 'path': '/watched', 'token': '" SENTINEL "'", "");
    add_event(batch, "sentinel", "'route': 'process', 'token': '" SENTINEL "', 'oom_kills': 0");
    add_event(batch, "sentinel", "'route': 'beacon', 'token': '" SENTINEL "'");
}

struct batch quiet_batch(void)
{
    struct batch batch = batch_new();
    start_runner(&batch, CONFINED);
    run_payload(&batch, REFUSED, "exit 0");
    observe(&batch);
    return batch;
}

json_t *event_of(const struct batch *batch, const char *type)
{
    return find_by(get(batch->stored, "events"), "type", type);
}

const json_t *assessed(const struct batch *batch, const char *proof)
{
    AUTO_EVIDENCE struct evidence evidence = evidence_open(batch->stored);
    return kept(assess(checker_for(all_checkers, proof), &evidence, batch->trial));
}
