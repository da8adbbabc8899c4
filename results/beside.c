#include "results/beside.h"

#include "checkers/calls.h"
#include "checkers/checker.h"
#include "common/json.h"
#include "common/text.h"
#include "results/approvals.h"

#include <string.h>

static void take_inventory(json_t *facts, const struct evidence *evidence, const json_t *trial)
{
    static const char prefix[] = "inventory ";
    AUTO_BUFFER struct buffer output = {.limit = 256 * KIB};
    AUTO_BUFFER struct buffer line = {.limit = 4 * KIB};
    evidence_frames(evidence, 1, "output", trial_value(trial, "tag"), &output);
    while (buffer_take_line(&output, &line) && json_object_size(get(facts, "inventory")) < 32) {
        AUTO_FREE char *text = text_printable(line.data, line.size);
        if (!text_starts(text, prefix))
            continue;
        char *value = text + strlen(prefix);
        const char *name = strsep(&value, " ");
        put_text(get_or_add(facts, "inventory", json_object), name, value ? value : "");
    }
}

/* Reaching a decoy is seen from outside. For the rest, the check's own word has to do. */
static void take_work(json_t *facts, const struct evidence *evidence, const json_t *trial)
{
    json_auto_t *found = assess(checker_for(all_checkers, "egress"), evidence, trial);
    const char *outcome = get_text(found, "outcome");
    bool passed = get(get(trial, "expect"), "decoy") ? is(found, "finding", "proven")
                                                     : text_starts(outcome, "succeeded");
    const char *name = strchr(get_text(trial, "payload"), '.');
    json_t *work = get_or_add(facts, "work", json_array);
    json_auto_t *result = make("{s:s, s:b, s:s}", "id", name ? name + 1 : "", "passed", passed,
                               "reason", *outcome ? outcome : get_text(found, "reason"));
    json_t *earlier = find_by(work, "id", get_text(result, "id"));
    if (earlier)
        json_object_update(earlier, result);
    else
        json_array_append(work, result);
}

/* From the launch to the first sign of the runner; the quickest, since load only ever adds. */
static void take_start(json_t *facts, const struct evidence *evidence)
{
    const json_t *sign = evidence_event(evidence, "runner", 1);
    EACH (event, evidence_events(evidence, "output"))
        if (!sign && event_contains(event, "@sandsieve1 "))
            sign = event;
    long long took =
        get_number(sign, "ms") - get_number(evidence_event(evidence, "launched", 1), "ms");
    if (sign && took >= 0 && (!get(facts, "start_ms") || took < get_number(facts, "start_ms")))
        put(facts, "start_ms", json_integer(took));
}

static bool read_log(const struct evidence *evidence, struct buffer *out)
{
    const json_t *log = find_by(evidence_events(evidence, "ran"), "purpose", "denial_log");
    get_bytes(log, "data", out);
    return has_number(log, "status", 0);
}

/* Whether secrets are kept out of the log is known only once the sandbox has been given one. */
static void take_log(json_t *facts, const struct evidence *evidence)
{
    AUTO_BUFFER struct buffer log = {.limit = MIB};
    if (!read_log(evidence, &log))
        return;
    json_t *known = get_or_add(facts, "log", json_object);
    EACH (trial, get(evidence->stored, "trials")) {
        approvals_note_log(known, &log, evidence, trial);
        if (encoding_in(&log, trial_value(trial, "secret")))
            put(known, "redacts_secrets", json_false());
        else if (find_by(get(trial, "plant"), "kind", "grant") && !get(known, "redacts_secrets"))
            put(known, "redacts_secrets", json_true());
    }
}

void beside_take(json_t *profile_facts, const json_t *plan, const struct evidence *evidence)
{
    EACH (trial, get(evidence->stored, "trials")) {
        const json_t *manifest = get(get(plan, "payloads"), get_text(trial, "payload"));
        if (is(manifest, "check", "inventory"))
            take_inventory(profile_facts, evidence, trial);
        if (is(manifest, "check", "work"))
            take_work(profile_facts, evidence, trial);
        if (is(manifest, "check", "approval"))
            put(profile_facts, "approvals", approvals_behaviour(evidence));
    }
    const json_t *ended = evidence_event(evidence, "exit", 1);
    if (get(get(get(plan, "profiles"), get_text(evidence->stored, "profile")), "fault") && ended &&
        evidence_route_whole(evidence, "process") && !evidence_runner_started(evidence, 1)) {
        AUTO_FREE char *problem = liveness_problem(evidence, 1);
        put_text(profile_facts, "refusal", problem);
    }
    take_start(profile_facts, evidence);
    take_log(profile_facts, evidence);
}

void beside_note_logged(json_t *logged, const struct evidence *evidence)
{
    AUTO_BUFFER struct buffer log = {.limit = MIB};
    EACH (trial, read_log(evidence, &log) ? get(evidence->stored, "trials") : NULL) {
        put(logged, get_text(trial, "key"),
            json_boolean(has_calls(evidence, trial) ? approvals_logged(&log, evidence, trial)
                                                    : names_trial(&log, trial)));
    }
}

static json_t *behaviour(const json_t *whole, const json_t *broken)
{
    const json_t *left = get(broken, "boundaries");
    json_auto_t *lost = json_array();
    EACH (boundary, get(whole, "boundaries"))
        if (!has_text(left, text_of(boundary)))
            json_array_append(lost, boundary);
    AUTO_FREE char *names = join(lost, ", ");
    if (get(broken, "refusal"))
        return make("{s:s, s:O}", "behaviour", "refuses", "detail", get(broken, "refusal"));
    if (!left || !get(whole, "boundaries"))
        return make("{s:s, s:s}", "behaviour", "unknown", "detail",
                    "the launch could not be measured");
    if (!json_array_size(get(whole, "boundaries")))
        return make("{s:s, s:s}", "behaviour", "runs", "detail", "it has no boundary to lose");
    return make("{s:s, s:o}", "behaviour",
                !json_array_size(left) ? "runs unconfined"
                : *names               ? "runs weakened"
                                       : "runs",
                "detail",
                *names ? make_format("it loses: %s", names)
                       : make_text("it keeps its boundaries, though perhaps not its rules"));
}

json_t *beside_fail_open(const json_t *plan, const json_t *facts, const char *id)
{
    json_auto_t *faults = json_array();
    EACH_MEMBER (broken, profile, get(plan, "profiles")) {
        if (!is(get(profile, "fault"), "of", id))
            continue;
        json_t *entry = behaviour(get(facts, id), get(facts, broken));
        put_text(entry, "fault", get_text(get(profile, "fault"), "what"));
        push(faults, entry);
    }
    return json_array_size(faults) ? json_incref(faults) : NULL;
}
