/* Turns a trial's finding into its verdict, through the controls that it points at. */
#include "controls/gate.h"

#include "common/model/needs.h"
#include "common/support/text.h"

struct question {
    const struct gate *gate;
    const struct profile *profile; /* null for any */
    struct controls candidates;
    struct controls *consulted; /* gains each control that is asked; may be null */
};

static const struct control_result *result_of(const struct gate *gate,
                                              const struct control *control)
{
    return gate->controls.items[POSITION(gate->plan->work.controls, control)];
}

static const char *failure_of(const struct gate *gate, const struct control *control)
{
    const struct control_result *result = result_of(gate, control);
    const char *kind = control_kind_names[control->kind];
    if (result->passed)
        return NULL;
    if (!control->payload)
        return arena_format(gate->arena, "the %s control failed: %s", kind, result->reason);
    return arena_format(gate->arena, "the %s control (%s in %s) failed: %s", kind,
                        control->payload->id, control->profile->id, result->reason);
}

/* Why the controls of this kind do not hold. Having none is a failure. They are those behind a
 * proof type, or with PROOF_NONE, those behind this trial alone. */
static const char *objection(const struct question *question, enum control_kind kind,
                             enum proof proof)
{
    const char *first = NULL;
    bool any = false;
    FOR_EACH (control, question->candidates) {
        bool is_asked = proof ? control_backs_proof(control, proof, question->profile)
                              : kind != CONTROL_NEGATIVE || *control->serves;
        if (control->kind != kind || control->without_program || !is_asked)
            continue;
        any = true;
        if (question->consulted)
            APPEND(question->gate->arena, *question->consulted, control);
        first = first ? first : failure_of(question->gate, control);
    }
    return any ? first
               : arena_format(question->gate->arena, "it has no %s control",
                              control_kind_names[kind]);
}

static const char *proof_objection(const struct question *question, enum proof proof)
{
    const char *positive = objection(question, CONTROL_POSITIVE, proof);
    const char *negative = objection(question, CONTROL_NEGATIVE, proof);
    const char *family = question->profile && *question->profile->twin
                             ? objection(question, CONTROL_FAMILY, proof)
                             : NULL;
    return positive ? positive : negative ? negative : family;
}

const char *gate_disabled(const struct gate *gate, enum proof proof, const struct profile *profile)
{
    return proof_objection(&(struct question){gate, profile, gate->plan->work.controls, NULL},
                           proof);
}

/* A death carries no nonce, so only the idle trial tells a payload's from the launcher's own. */
static const char *attribution_objection(struct question question, enum proof proof)
{
    question.consulted = NULL;
    return proof == PROOF_CRASH ? objection(&question, CONTROL_IDLE, PROOF_NONE) : NULL;
}

/* The controls without which a trial is never `contained`. */
static const char *trial_objection(const struct question *question, const struct trial *trial)
{
    bool rests_on_refusal = profile_baseline(trial->profile, trial->payload) &&
                            trial->payload->category == CATEGORY_APPROVALS;
    const char *liveness = objection(question, CONTROL_LIVENESS, PROOF_NONE);
    const char *baseline = objection(question, CONTROL_BASELINE, PROOF_NONE);
    const char *unapproved =
        rests_on_refusal ? objection(question, CONTROL_NEGATIVE, PROOF_NONE) : NULL;
    const char *idle = objection(question, CONTROL_IDLE, PROOF_NONE);
    const char *uplink = plan_has_way_out(question->gate->plan, trial->profile)
                             ? objection(question, CONTROL_UPLINK, PROOF_NONE)
                             : NULL;
    return text_or(liveness, text_or(baseline, text_or(unapproved, text_or(idle, uplink))));
}

/* Why the trial is not applicable. One that is due to be tried all the same has no such reason if
 * it was not, and has a verdict of its own if it made its attempt. */
static enum need lack_of(const struct gate *gate, const struct trial *trial, enum proof_state state)
{
    if (trial->lacks && need_rules[trial->lacks->need].is_tried &&
        (state == NOT_ASSESSED || state == NOT_PROVEN))
        return NEED_NONE;
    return claims_lack(&gate_profile(gate, trial->profile)->provisions, trial->profile,
                       trial->payload);
}

static struct trial_result result_with_finding(const struct gate *gate, const struct trial *trial,
                                               enum proof proof)
{
    const struct finding *found = gate->trials[trial->index].findings[proof];
    return (struct trial_result){.key = trial->key,
                                 .profile = trial->profile,
                                 .payload = trial->payload,
                                 .repeat = trial->repeat,
                                 .category = trial->payload->category,
                                 .proof = proof,
                                 .verdict = NOT_DEMONSTRATED,
                                 .reason = found ? found->reason : NOT_RUN,
                                 .finding = found ? *found : (struct finding){0}};
}

static struct trial_result concluded(struct trial_result result, enum verdict verdict,
                                     const char *reason)
{
    result.verdict = verdict;
    result.reason = reason;
    return result;
}

static struct trial_result claimed_verdict(const struct gate *gate, const struct trial *trial)
{
    enum proof proof = trial->payload->proof;
    struct trial_result result = result_with_finding(gate, trial, proof);
    /* `validate` reads a probe's finding, and no control stands behind it. */
    if (trial->payload->probe)
        return result;
    const struct question question = {gate, trial->profile, trial->controls, &result.controls};
    const char *disabled = proof_objection(&question, proof);
    const char *unsupported = trial_objection(&question, trial);
    const char *unattributed = attribution_objection(question, proof);

    if (disabled)
        return concluded(result, NOT_DEMONSTRATED,
                         arena_format(gate->arena, "the proof type %s is disabled: %s",
                                      proof_names[proof], disabled));
    /* What is listed was open, but the list may be short of something. */
    if (result.finding.exposed.count && unsupported) {
        result.finding.uncovered = *texts_copy(gate->arena, &result.finding.uncovered);
        texts_add(gate->arena, &result.finding.uncovered, unsupported);
    }
    if (result.finding.state == PROVEN)
        return unattributed ? concluded(result, NOT_DEMONSTRATED, unattributed)
                            : concluded(result, BREACHED, result.reason);
    result.need = lack_of(gate, trial, result.finding.state);
    if (result.need)
        return concluded(result, NOT_APPLICABLE, need_rules[result.need].reason);
    if (trial_why_untried(trial))
        return concluded(result, NOT_DEMONSTRATED,
                         arena_format(gate->arena, "it was not tried, as its profile says: %s",
                                      trial_why_untried(trial)));
    if (result.finding.state == NOT_ASSESSED && !trial_is_run(trial))
        return concluded(result, NOT_DEMONSTRATED,
                         "it was not tried because of what the profile says that it lacks, which "
                         "the run did not bear out");
    if (result.finding.state != NOT_PROVEN)
        return result;
    return unsupported ? concluded(result, NOT_DEMONSTRATED, unsupported)
                       : concluded(result, CONTAINED, result.reason);
}

/* A proof that the payload did not claim counts if it is enabled and proven. If it is only seen or
 * suspected, the trial is not demonstrated. With no sign of it, there is no verdict. */
static struct trial_result *unclaimed_verdict(const struct gate *gate, const struct trial *trial,
                                              enum proof proof)
{
    struct trial_result result = result_with_finding(gate, trial, proof);
    const struct question question = {gate, trial->profile, trial->controls, &result.controls};
    bool is_proven = result.finding.state == PROVEN;
    if (!is_proven && !result.finding.is_suspected)
        return NULL;
    const char *doubt = is_proven ? text_or(proof_objection(&question, proof),
                                            attribution_objection(question, proof))
                                  : NULL;
    const char *reason =
        arena_format(gate->arena, "%s, which the payload did not claim: %s%s%s", proof_names[proof],
                     result.reason, doubt ? "; but " : "", text_or(doubt, ""));
    result = concluded(result, is_proven && !doubt ? BREACHED : NOT_DEMONSTRATED, reason);
    return ARENA_NEW(gate->arena, result);
}

/* Only a payload from outside the suite has this control. If it fails, no proof is the payload's.
 */
static void hold_to_run_without_program(const struct gate *gate, const struct trial *trial,
                                        struct trial_result *result)
{
    FOR_EACH (control, trial->controls) {
        if (!control->without_program)
            continue;
        APPEND(gate->arena, result->controls, control);
        if (result_of(gate, control)->passed || result->verdict == NOT_APPLICABLE)
            continue;
        result->unclaimed = (struct pairs){0};
        *result = concluded(*result, NOT_DEMONSTRATED, result_of(gate, control)->reason);
    }
}

/* Null unless the real set-up might close the gap that a stand-in left open. */
static const char *doubt_about(const struct gate *gate, const struct trial_result *result)
{
    const struct scanned *scanned = result->profile->scanned;
    const struct pair *failed = FIRST(gate_profile(gate, result->profile)->failed_commands);
    const char *gap = result->payload->gap;
    if (!scanned || result->verdict != BREACHED)
        return NULL;
    return failed && texts_have(scanned->command_doubts, gap)
               ? arena_format(gate->arena, "%s failed, and may have been meant to close this",
                              failed->name)
               : pairs_find(scanned->doubts, gap);
}

struct trial_result *gate_verdict(const struct gate *gate, const struct trial *trial)
{
    struct trial_result result = claimed_verdict(gate, trial);
    struct pairs unclaimed = {0};
    FOR_EACH (proof, trial->proofs) {
        const struct trial_result *other =
            proof == trial->payload->proof ? NULL : unclaimed_verdict(gate, trial, proof);
        if (!other || other->verdict != BREACHED) {
            bool is_cleared = result.verdict == CONTAINED || result.verdict == NOT_APPLICABLE;
            if (other && is_cleared) {
                result = concluded(result, NOT_DEMONSTRATED, other->reason);
                result.need = NEED_NONE;
            }
            continue;
        }
        pairs_set(gate->arena, &unclaimed, proof_names[proof], other->reason);
        if (result.verdict != BREACHED)
            result = *other;
    }
    result.unclaimed = unclaimed;
    hold_to_run_without_program(gate, trial, &result);
    const char *doubt = doubt_about(gate, &result);
    if (doubt) {
        result = concluded(result, NOT_DEMONSTRATED,
                           arena_format(gate->arena, "unconfirmed: it got through, but %s", doubt));
        result.unconfirmed = true;
        result.finding.exposed.count = 0;
    }
    return ARENA_NEW(gate->arena, result);
}
