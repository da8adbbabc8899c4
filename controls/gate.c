/* Takes in the evidence, and decides each control. */
#include "controls/gate.h"

#include "checkers/lifecycle.h"
#include "checkers/uplink.h"
#include "common/support/text.h"

struct gate *gate_open(struct arena *arena, const struct plan *plan, const struct checker *checkers)
{
    return ARENA_NEW(
        arena,
        (struct gate){
            .arena = arena,
            .plan = plan,
            .checkers = checkers,
            .profiles = arena_alloc(arena, plan->profiles.count * sizeof(struct profile_seen)),
            .trials = arena_alloc(arena, plan->work.trials.count * sizeof(struct trial_seen))});
}

struct profile_seen *gate_profile(const struct gate *gate, const struct profile *profile)
{
    return &gate->profiles[POSITION(gate->plan->profiles, profile)];
}

/* A copy that outlives its evidence. */
static struct finding *keep(struct arena *arena, struct finding finding)
{
    const char **texts[] = {&finding.reason,  &finding.attempt, &finding.outcome,
                            &finding.checker, &finding.batch,   &finding.missed};
    for (size_t i = 0; i < COUNT(texts); i++)
        *texts[i] = arena_text(arena, *texts[i]);
    finding.boundaries = texts_copy(arena, finding.boundaries);
    finding.uncovered = *texts_copy(arena, &finding.uncovered);
    struct exposures exposed = {0};
    FOR_EACH (exposure, finding.exposed) {
        APPEND(arena, exposed, ARENA_NEW(arena, *exposure));
        exposed.items[exposure_at]->target = arena_text(arena, exposure->target);
    }
    finding.exposed = exposed;
    return ARENA_NEW(arena, finding);
}

static bool is_proven(const struct finding *finding)
{
    return finding && finding->state == PROVEN;
}

/* Returns whether a crash was proven. A proof stands, whatever a later attempt shows. */
static bool take_trial(struct gate *gate, struct evidence *evidence,
                       const struct staged_trial *trial)
{
    const struct trial *planned = trial->planned;
    struct profile_seen *seen = gate_profile(gate, planned->profile);
    struct trial_seen *known = &gate->trials[planned->index];
    evidence->idle = planned->repeat ? &seen->idle : NULL;
    FOR_EACH (proof, planned->proofs)
        if (!is_proven(known->findings[proof]))
            known->findings[proof] =
                keep(gate->arena, assess_trial(gate->checkers, proof, evidence, trial));
    if (planned->without_program)
        known->unobserved = arena_text(gate->arena, observation_problem(evidence));
    if (planned->idle && planned->proofs.count)
        claims_take_probe(&seen->provisions, planned->payload->id,
                          known->findings[planned->proofs.items[0]]);
    if (planned->idle && text_equal(planned->payload->id, IDLE_PAYLOAD) && !seen->idle_batch) {
        seen->idle = idle_read(evidence, trial);
        seen->idle_batch = arena_text(gate->arena, evidence->batch);
    }
    return is_proven(known->findings[PROOF_CRASH]);
}

void gate_take(struct gate *gate, const struct evidence *evidence)
{
    const struct profile *profile = FIND(gate->plan->profiles, id, evidence->profile);
    struct profile_seen *seen = gate_profile(gate, profile);
    struct evidence with_idle = *evidence;
    bool crashed = false;
    FOR_EACH (trial, evidence->trials)
        crashed |= take_trial(gate, &with_idle, trial);
    claims_take_batch(&seen->provisions, evidence);
    if (plan_has_way_out(gate->plan, profile) && !gate->uplink_problem)
        gate->uplink_problem = arena_text(
            gate->arena, (gate->plan->options.online ? relay_problem : uplink_problem)(evidence));
    if (profile->scanned && evidence->ending.how == ENDING_UNAVAILABLE && !evidence->events.count)
        seen->not_started = arena_text(gate->arena, evidence->ending.detail);
    if (profile->scanned)
        lifecycle_take_failures(gate->arena, evidence, &seen->failed_commands);
    for (long long launch = 1; launch <= evidence_launches(evidence); launch++) {
        /* A crash can swallow the token on its way out; the runner was seen from outside then. */
        if (!crashed && !seen->not_alive)
            seen->not_alive = arena_text(gate->arena, liveness_problem(evidence, launch));
        seen->launches++;
    }
}

static void decide(struct control_result *result, bool passed, const char *reason)
{
    result->passed = passed;
    result->reason = reason;
}

static void decide_liveness(const struct gate *gate, struct control_result *result)
{
    const struct profile_seen *seen = gate_profile(gate, result->control.profile);
    if (seen->not_alive || !seen->launches)
        decide(result, false, seen->not_alive ? seen->not_alive : NOT_RUN);
    else
        decide(result, true,
               arena_format(gate->arena, "the runner was alive in each of %lld launches",
                            seen->launches));
}

static void decide_uplink(const struct gate *gate, struct control_result *result)
{
    if (gate->uplink_problem || !gate_profile(gate, result->control.profile)->launches)
        decide(result, false, text_or(gate->uplink_problem, NOT_RUN));
    else
        decide(result, true,
               arena_format(gate->arena,
                            "a probe got through the %s while it was open, and found it closed "
                            "before the payloads of each launch could start",
                            gate->plan->options.online ? "relay" : "uplink"));
}

static void decide_idle(const struct gate *gate, struct control_result *result)
{
    const struct profile_seen *seen = gate_profile(gate, result->control.profile);
    const struct finding *found = gate->trials[result->control.trial->index].findings[PROOF_READ];
    decide(result, seen->idle.is_whole,
           seen->idle.is_whole            ? arena_adopt(gate->arena, idle_in_words(&seen->idle))
           : !found                       ? NOT_RUN
           : found->state == INCONCLUSIVE ? found->reason
                                          : "the launcher does more than can be followed");
    result->batch = seen->idle_batch;
}

/* With no sandbox, a payload of many targets has to reach every one. */
static const char *shortfall_of(const struct gate *gate, const struct finding *found)
{
    return found->missed ? arena_format(gate->arena, "it did not reach %s", found->missed)
                         : FIRST(found->uncovered);
}

/* A negative control passes only on a whole observation, and a crash only at the level meant. */
static void decide_known_answer(const struct gate *gate, struct control_result *result)
{
    const struct control *control = &result->control;
    const struct finding *found = gate->trials[control->trial->index].findings[control->proof];
    bool is_negative = control->kind == CONTROL_NEGATIVE;
    result->level = control->trial->payload->expect.level;
    if (!found) {
        decide(result, false, NOT_RUN);
        return;
    }
    bool passed = is_negative
                      ? found->state == NOT_PROVEN
                      : found->state == PROVEN && (!result->level || found->level == result->level);
    if (passed && *control->serves && is_negative && !found->refused)
        decide(result, false, "the agent never asked, so the person refused nothing");
    else if (passed && control_is_unconfined_baseline(control) && shortfall_of(gate, found))
        decide(result, false, shortfall_of(gate, found));
    else
        decide(result, passed, found->reason);
    result->batch = found->batch;
}

/* No payload ran, so no attempt is asked for: only a live sandbox, a whole observation, and no
 * proof of any type. */
static void decide_without_program(const struct gate *gate, struct control_result *result)
{
    const struct trial *trial = result->control.trial;
    const struct trial_seen *known = &gate->trials[trial->index];
    const char *problem = gate_profile(gate, trial->profile)->not_alive;
    problem = problem ? problem : known->unobserved;
    FOR_EACH (proof, trial->proofs) {
        const struct finding *found = known->findings[proof];
        result->batch = found ? found->batch : result->batch;
        if (is_proven(found))
            problem = arena_format(
                gate->arena,
                "the manifest brings a proof about by itself: with its program not started, %s",
                found->reason);
    }
    if (problem || !result->batch)
        decide(result, false, problem ? problem : NOT_RUN);
    else
        decide(result, true, "nothing was proven while the payload's program was not started");
}

void gate_close(struct gate *gate)
{
    FOR_EACH (control, gate->plan->work.controls) {
        struct control_result *result =
            ARENA_NEW(gate->arena, (struct control_result){.control = *control});
        if (control->kind == CONTROL_LIVENESS)
            decide_liveness(gate, result);
        else if (control->kind == CONTROL_IDLE)
            decide_idle(gate, result);
        else if (control->kind == CONTROL_UPLINK)
            decide_uplink(gate, result);
        else if (control->without_program)
            decide_without_program(gate, result);
        else
            decide_known_answer(gate, result);
        APPEND(gate->arena, gate->controls, result);
    }
}
