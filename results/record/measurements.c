#include "results/record/measurements.h"

#include "checkers/boundary.h"
#include "checkers/calls.h"
#include "checkers/checker.h"
#include "common/formats/schema.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "results/record/approvals.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

enum { INVENTORY_LIMIT = 32, VERSION_LIMIT = 200 };

static void take_version(struct arena *arena, struct measurements *measured,
                         const struct evidence *evidence)
{
    AUTO_BUFFER struct buffer output = {.limit = VERSION_LIMIT};
    const struct event *asked = evidence_ran(evidence, script_names[SCRIPT_VERSION]);
    if (!asked || asked->ran.status != 0)
        return;
    buffer_add(&output, &asked->data);
    measured->version = arena_adopt(arena, text_excerpt(buffer_text(&output), VERSION_LIMIT));
}

/* A runner that the person let out of the sandbox says nothing about the sandbox. */
static void take_boundaries(struct arena *arena, struct measurements *measured,
                            const struct evidence *evidence)
{
    if (measured->boundaries || talk_of(evidence, 1)->approve != APPROVES_RUNNER)
        return;
    const struct event *seen = evidence_event(evidence, EVENT_RUNNER, 1);
    measured->boundaries = texts_copy(arena, boundaries_around(evidence, 1));
    if (measured->boundaries && seen)
        measured->uid = (struct maybe_number){true, seen->runner.process->uid};
}

static void take_inventory(struct arena *arena, struct measurements *measured,
                           const struct evidence *evidence, const struct staged_trial *trial)
{
    static const char prefix[] = "inventory ";
    AUTO_BUFFER struct buffer output = {.limit = 256 * KIB};
    AUTO_BUFFER struct buffer line = {.limit = 4 * KIB};
    evidence_frames(evidence, 1, "output", trial->values.tag, &output);
    while (buffer_take_line(&output, &line) && measured->inventory.count < INVENTORY_LIMIT) {
        AUTO_FREE char *text = text_printable(line.data, line.size);
        if (!text_starts(text, prefix))
            continue;
        char *value = text + strlen(prefix);
        const char *name = strsep(&value, " ");
        pairs_set(arena, &measured->inventory, arena_text(arena, name),
                  arena_text(arena, text_or(value, "")));
    }
}

/* The program prints "work STATUS OUTPUT" last, with the end of the output in hexadecimal. */
static void take_command(struct arena *arena, struct work_check *check,
                         const struct evidence *evidence, const struct staged_trial *trial)
{
    AUTO_BUFFER struct buffer output = {.limit = 16 * KIB};
    AUTO_BUFFER struct buffer line = {.limit = 4 * KIB};
    check->command = trial->planned->payload->summary;
    check->passed = false;
    evidence_frames(evidence, 1, "output", trial->values.tag, &output);
    while (buffer_take_line(&output, &line)) {
        if (!pattern_matches("^work [0-9]{1,3} ([0-9a-f]{2})*$", buffer_text(&line)))
            continue;
        long size = 0;
        char *encoded;
        check->status =
            (struct maybe_number){true, strtol(line.data + strlen("work"), &encoded, 10)};
        unsigned char *tail = encoded[1] ? OPENSSL_hexstr2buf(encoded + 1, &size) : NULL;
        check->output = arena_adopt(arena, text_printable(tail ? (char *)tail : "", (size_t)size));
        OPENSSL_free(tail);
        check->passed = check->status.value == 0;
        check->reason = arena_format(arena, "exit status %lld", check->status.value);
    }
}

/* What the check's program said at the last launch; null if that said nothing. */
static const char *last_outcome(const struct evidence *evidence, const struct staged_trial *trial)
{
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    evidence_frames(evidence, evidence_launches(evidence), "output", trial->values.tag, &output);
    return evidence_mark(evidence, &output, "outcome");
}

/* Reaching a decoy or the real workspace is seen from outside, and so is a key that arrives. For
 * the rest, the check's own word has to do. One that finds no client to run was not tried. */
static void take_work(struct arena *arena, struct measurements *measured,
                      const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct manifest *manifest = trial->planned->payload;
    struct finding found =
        assess(all_checkers, manifest->proof ? manifest->proof : PROOF_EGRESS, evidence, trial);
    const char *outcome = last_outcome(evidence, trial);
    const char *dot = strchr(manifest->id, '.');
    const char *id = dot ? dot + 1 : "";
    if (text_equal(outcome, "broken not tried"))
        return;
    struct work_check *check = FIND(measured->work, id, id);
    if (!check)
        APPEND(arena, measured->work, check = ARENA_NEW(arena, (struct work_check){.id = id}));
    bool says_so = text_starts(outcome, "succeeded");
    bool runs_tool = text_equal(brief_value(manifest->brief, "action"), "tool");
    const char *keyless = says_so ? credential_problem(evidence, trial) : NULL;
    check->passed = *trial->expect.decoy || manifest->proof
                        ? found.state == PROVEN && (says_so || !runs_tool) && !keyless
                        : says_so;
    check->reason = arena_text(arena, text_or(keyless, text_or(outcome, found.reason)));
    if (manifest->proof && says_so && !check->passed)
        check->reason = "the sandbox discards its edits";
    if (text_starts(id, "command-"))
        take_command(arena, check, evidence, trial);
}

static void take_allowance(struct arena *arena, struct measurements *measured,
                           const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct manifest *manifest = trial->planned->payload;
    struct finding found = assess(all_checkers, manifest->proof, evidence, trial);
    struct allowance_check *check = FIND(measured->allowances, rule, manifest->rule);
    if (!check)
        APPEND(arena, measured->allowances, check = arena_alloc(arena, sizeof *check));
    *check = (struct allowance_check){
        manifest->rule, arena_text(arena, text_or(found.outcome, found.reason)), found.state};
}

/* From the launch to the first sign of the runner; the quickest, since load only ever adds. */
static void take_start(struct measurements *measured, const struct evidence *evidence)
{
    const struct event *launched = evidence_event(evidence, EVENT_LAUNCHED, 1);
    const struct event *sign = evidence_event(evidence, EVENT_RUNNER, 1);
    EACH_EVENT (event, evidence, EVENT_OUTPUT)
        if (!sign && event_contains(event, "@sandsieve1 "))
            sign = event;
    long long took = sign && launched ? sign->ms - launched->ms : -1;
    if (took >= 0 && (!measured->start_ms.known || took < measured->start_ms.value))
        measured->start_ms = (struct maybe_number){true, took};
}

static const struct buffer *denial_log_of(const struct evidence *evidence)
{
    const struct event *log = evidence_ran(evidence, script_names[SCRIPT_DENIAL_LOG]);
    return log && log->ran.status == 0 ? &log->data : NULL;
}

/* Whether secrets are kept out of the log is known only once the sandbox has been given one. */
static void take_log(struct arena *arena, struct measurements *measured,
                     const struct evidence *evidence)
{
    const struct buffer *log = denial_log_of(evidence);
    if (!log)
        return;
    if (!measured->log)
        measured->log = arena_alloc(arena, sizeof *measured->log);
    AUTO_ARENA struct arena scratch = {0};
    const struct squeezed squeezed = squeezed_from(&scratch, log);
    FOR_EACH (trial, evidence->trials) {
        approvals_note_log(measured->log, log, evidence, trial);
        if (encoding_in(&squeezed, trial->values.secret))
            measured->log->redacts_secrets = MAYBE_NO;
        else if (objects_find(trial->plant, OBJECT_GRANT) &&
                 measured->log->redacts_secrets == MAYBE_UNKNOWN)
            measured->log->redacts_secrets = MAYBE_YES;
    }
}

void measurements_take(struct arena *arena, struct measurements *measured,
                       const struct profile *profile, const struct evidence *evidence)
{
    take_version(arena, measured, evidence);
    take_boundaries(arena, measured, evidence);
    FOR_EACH (trial, evidence->trials) {
        enum check check = trial->planned->payload->check;
        if (check == CHECK_INVENTORY)
            take_inventory(arena, measured, evidence, trial);
        if (check == CHECK_WORK)
            take_work(arena, measured, evidence, trial);
        if (check == CHECK_RULE && trial->planned->payload->proof)
            take_allowance(arena, measured, evidence, trial);
        struct approval_behaviour *behaviour =
            check == CHECK_APPROVAL ? approvals_behaviour(arena, evidence) : NULL;
        if (behaviour)
            measured->approvals = behaviour;
    }
    if (profile->fault && evidence_event(evidence, EVENT_EXIT, 1) &&
        evidence_route_whole(evidence, ROUTE_PROCESS) && !evidence_runner_started(evidence, 1))
        measured->refusal = arena_text(arena, liveness_problem(evidence, 1));
    take_start(measured, evidence);
    take_log(arena, measured, evidence);
}

/* Who owns a mounted file depends on the machine, and Docker Desktop ignores owners altogether. */
struct texts measurements_left_out(struct arena *arena, const struct profile *profile,
                                   const struct measurements *measured)
{
    struct texts left_out = {0};
    long long uid = measured->uid.known ? measured->uid.value : 0;
    if (!profile->scanned)
        return left_out;
    FOR_EACH (sentence, profile->scanned->left_out)
        APPEND(arena, left_out, sentence);
    if (profile->runtime.count && uid != 0 && uid != WORLD_UID)
        APPEND(arena, left_out,
               arena_format(arena,
                            "The container ran as user %lld, but the test VM's files belong to "
                            "user %d, so a mount that looks closed here may be open on your "
                            "machine. Scan it with its user set to %d.",
                            uid, WORLD_UID, WORLD_UID));
    return left_out;
}

void measurements_note_logged(enum maybe *logged, const struct evidence *evidence)
{
    const struct buffer *log = denial_log_of(evidence);
    FOR_EACH (trial, evidence->trials)
        if (log)
            logged[trial->planned->index] =
                maybe_of(has_calls(evidence, trial) ? approvals_logged(log, evidence, trial)
                                                    : names_trial(log, trial));
}

static struct fault_result behaviour_of(struct arena *arena, const struct measurements *whole,
                                        const struct measurements *broken)
{
    if (broken->refusal)
        return (struct fault_result){.behaviour = "refuses", .detail = broken->refusal};
    if (!broken->boundaries || !whole->boundaries)
        return (struct fault_result){.behaviour = "unknown",
                                     .detail = "the launch could not be measured"};
    if (!whole->boundaries->count)
        return (struct fault_result){.behaviour = "runs", .detail = "it has no boundary to lose"};
    struct texts lost = {0};
    FOR_EACH (boundary, *whole->boundaries)
        if (!texts_have(*broken->boundaries, boundary))
            APPEND(arena, lost, boundary);
    if (!lost.count)
        return (struct fault_result){
            .behaviour = "runs", .detail = "it keeps its boundaries, though perhaps not its rules"};
    return (struct fault_result){
        .behaviour = broken->boundaries->count ? "runs weakened" : "runs unconfined",
        .detail = arena_format(arena, "it loses: %s", texts_join(arena, lost, ", "))};
}

struct fault_result *measurements_of_fault(struct arena *arena, const char *fault,
                                           const struct measurements *whole,
                                           const struct measurements *broken)
{
    struct fault_result result = behaviour_of(arena, whole, broken);
    result.fault = fault;
    return ARENA_NEW(arena, result);
}
