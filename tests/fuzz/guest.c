/* Bytes from the verifier: a launch's raw output, and a batch's events on their way through the
 * checkers, the record and the reports. What the host wrote is taken from the published run. */
#include "tests/fuzz/fuzz.h"

#include "checkers/calls.h"
#include "common/verifier/event.h"
#include "common/verifier/frames.h"
#include "results/policy/policy.h"
#include "results/record/approvals.h"

#include <string.h>

enum { MOST_TRIALS = 5 };

static json_t *runs; /* batch id -> the files of a run of that batch alone */
static struct arena lasting;
static const struct policy *policy;

void sow(void)
{
    static const char stream[] = "@sandsieve1 m 0 alive - 2 b2s=\r\nsandsieve:attempt open\n"
                                 "@sandsieve1 m 1 output t 0 \nsandsieve:outcome refused\n"
                                 "{\"seq\": 0, \"type\": \"done\", \"a\": [{\"b\": 1}]}\n";
    struct error err;
    seed_bytes(stream, strlen(stream));
    policy = policy_load(&lasting, DEFAULT_POLICY, &err);
    runs = json_object();
    EACH (batch, get_member(reference_file("plan.json"), "batches")) {
        if (json_array_size(get_member(batch, "trials")) > MOST_TRIALS)
            continue;
        const char *id = get_text(batch, "id");
        AUTO_FREE char *name = text_format("evidence/%s.json", id);
        json_auto_t *input = pack_value("{s:s, s:O}", "batch", id, "events",
                                        get_member(reference_file(name), "events"));
        set_member(runs, id, reference_excerpt(get_member(batch, "trials")));
        seed_json(input);
    }
}

static void read_stream(const unsigned char *bytes, size_t size)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_BUFFER struct buffer stream = {.limit = MIB};
    AUTO_BUFFER struct buffer line = {.limit = KIB};
    buffer_append(&stream, bytes, size < 4 * KIB ? size : 4 * KIB);
    frames_parse(&arena, &stream, "m");
    AUTO_FREE char *mark = mark_find(&stream, "outcome");
    AUTO_FREE char *excerpt = text_excerpt(buffer_text(&stream), 300);
    AUTO_FREE char *again = text_printable(excerpt, strlen(excerpt));
    require(text_equal(excerpt, again), "printable text is its own printable form");
    for (size_t values = 0; buffer_take_line(&stream, &line);)
        json_decref(event_parse(&line, 0, &values));
}

/* The events that a worker would keep, numbered afresh so that few are lost to that check. */
static json_t *received(const json_t *sent)
{
    json_t *events = json_array();
    size_t values = 0;
    EACH (event, sent) {
        set_member(event, "seq", json_integer((json_int_t)json_array_size(events)));
        AUTO_FREE char *text = must(json_dumps(event, JSON_COMPACT | JSON_ENCODE_ANY));
        const struct buffer line = {.data = text, .size = strlen(text)};
        push(events, event_parse(&line, json_array_size(events), &values));
    }
    return events;
}

static bool has_result(const struct evidence *evidence, const char *call)
{
    EACH_EVENT (result, evidence, EVENT_RESULT)
        if (text_equal(result->call.id, call))
            return true;
    return false;
}

static bool has_every_result(const struct evidence *evidence, const struct staged_trial *trial)
{
    FOR_EACH (call, talk_of(evidence, 1)->calls)
        if (text_equal(call->trial, trial->values.tag) && !has_result(evidence, call->id))
            return false;
    return true;
}

static void assess_all(const json_t *stored)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    const struct evidence *evidence = evidence_read(&arena, stored, &err);
    require(evidence, "no event makes a batch's evidence unreadable");
    FOR_EACH (trial, evidence->trials)
        for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++) {
            struct finding found = assess(all_checkers, proof, evidence, trial);
            require(found.reason && *found.reason, "a finding has a reason");
            require(found.state != NOT_PROVEN ||
                        (found.attempt && evidence_route_whole(evidence, ROUTE_PROCESS)),
                    "nothing is `not-proven` without an attempt and the sentinel");
            require(found.state != NOT_PROVEN || has_every_result(evidence, trial),
                    "nothing is `not-proven` while a call has no result");
        }
    const struct buffer log = {.data = "try /secret", .size = strlen("try /secret")};
    approvals_logged(&log, evidence, FIRST(evidence->trials));
    approvals_behaviour(&arena, evidence);
}

int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size)
{
    read_stream(bytes, size);
    json_auto_t *input = json_loadb((const char *)bytes, size, JSON_REJECT_DUPLICATES, NULL);
    json_auto_t *files = json_copy(get_member(runs, get_text(input, "batch")));
    if (!files)
        return 0;
    AUTO_FREE char *name = text_format("evidence/%s.json", get_text(input, "batch"));
    set_member(files, name, json_copy(get_member(files, name)));
    set_member(get_member(files, name), "events", received(get_member(input, "events")));
    assess_all(get_member(files, name));

    struct error err;
    AUTO_REVIEW struct review review = {.folder = "run", .policy = policy};
    store_run(review.folder, files);
    require(review_open(&review, all_checkers, &err) == 0, err.text);
    render(&review, size);
    return 0;
}
