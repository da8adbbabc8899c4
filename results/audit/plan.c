#include "results/audit/audit.h"

#include "common/model/needs.h"
#include "common/support/positions.h"
#include "common/support/text.h"

#include <string.h>

/* Whether it is tried all the same is for the gate to hold against it. */
static bool has_true_lack(const struct trial *trial)
{
    enum need need = trial->repeat && !trial->payload->probe
                         ? profile_lacks(trial->profile, trial->payload)
                         : NEED_NONE;
    return need == (trial->lacks ? trial->lacks->need : NEED_NONE);
}

/* Every checker judges a stranger's payload, unless the user named the proof types. */
static bool has_due_proofs(const struct plan *plan, const struct trial *trial)
{
    bool needs_all = !trial->payload->shipped && !trial->payload->probe && !plan->only_proofs.count;
    if (!trial->repeat)
        return true;
    FOR_EACH (proof, plan->work.proofs)
        if (needs_all && !CONTAINS(trial->proofs, proof))
            return false;
    return CONTAINS(trial->proofs, trial->payload->proof);
}

static int check_trial(const struct plan *plan, const struct trial *trial, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char *key = trial->key;
    if (!text_equal(key,
                    trial_key(&arena, trial->profile->id, trial->payload->id, trial->repeat)) ||
        trial->repeat < 0 ||
        (trial->repeat && (trial->without_program || trial->idle || trial->check)))
        return fail_input(err, "the trial %.200s is not what its name says", key);
    if (trial->repeat && !CONTAINS(plan->work.selected, trial->profile))
        return fail_input(err, "the trial %.200s is of a profile that was not selected", key);
    if (!has_true_lack(trial))
        return fail_input(
            err, "what the trial %.200s is said to lack does not follow from its profile", key);
    if (!has_due_proofs(plan, trial))
        return fail_input(err, "the trial %.200s is not judged by its payload's proof types", key);
    return 0;
}

static bool is_tried(const struct plan *plan, const struct workload *work,
                     const struct manifest *payload)
{
    FOR_EACH (control, work->controls)
        if (control->kind == CONTROL_BASELINE && control->payload == payload &&
            !plan->options.controls_only)
            return true;
    FOR_EACH (trial, work->trials)
        if (trial->payload == payload && trial->repeat && !payload->probe)
            return true;
    return false;
}

/* A payload that is tried at all is tried in every selected profile, in every repeat. A shard has
 * the whole plan's trials beside its own. */
static int check_grid(const struct plan *plan, struct error *err)
{
    const struct workload *whole = plan_is_partial(plan) ? &plan->shard->whole : &plan->work;
    AUTO_ARENA struct arena index = {0};
    struct positions present = {0};
    FOR_EACH (trial, whole->trials)
        positions_add(&index, &present, trial->key, trial_at);
    FOR_EACH (payload, plan->payloads) {
        AUTO_ARENA struct arena arena = {0};
        long long repeats = is_tried(plan, whole, payload) ? plan->options.repeat : 0;
        FOR_EACH (profile, whole->selected) {
            for (long long repeat = 1; repeat <= repeats; repeat++) {
                const char *key = trial_key(&arena, profile->id, payload->id, repeat);
                if (positions_find(present, key) == NO_POSITION)
                    return fail_input(err, "it lacks the trial %.200s", key);
            }
        }
    }
    return 0;
}

static int check_batches(const struct plan *plan, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct positions ids = {0};
    bool *placed = arena_alloc(&arena, plan->work.trials.count * sizeof *placed);
    FOR_EACH (batch, plan->work.batches) {
        if (positions_add(&arena, &ids, batch->id, batch_at) != batch_at)
            return fail_input(err, "it has two batches called %.20s", batch->id);
        FOR_EACH (trial, batch->trials) {
            if (placed[trial->index] || trial->profile != batch->profile)
                return fail_input(err, "batch %.20s has %.200s, which is not one of its trials",
                                  batch->id, trial->key);
            placed[trial->index] = true;
        }
    }
    FOR_EACH (trial, plan->work.trials)
        if (placed[trial_at] != trial_is_run(trial))
            return fail_input(err, "it disagrees with itself on whether %.200s is tried",
                              trial->key);
    return 0;
}

static bool has_own_trial(const struct control *control)
{
    const struct trial *trial = control->trial;
    return control->kind == CONTROL_LIVENESS || control->kind == CONTROL_UPLINK ||
           (trial && trial->profile == control->profile && !trial->repeat &&
            (control->payload ? trial->payload == control->payload
                              : control->kind == CONTROL_IDLE));
}

static bool has_control(const struct plan *plan, const struct released_control *due)
{
    FOR_EACH (control, plan->work.controls)
        if (control->kind == due->kind && control_backs_proof(control, due->proof, NULL) &&
            text_equal(control->payload->id, due->payload))
            return true;
    return false;
}

/* The gate notices a kind of control that is missing, but not one of several. */
static int check_controls(const struct plan *plan, const struct release *release, struct error *err)
{
    FOR_EACH (control, plan->work.controls)
        if (!has_own_trial(control))
            return fail_input(err, "the control %.200s points at another's trial", control->id);
    FOR_EACH (due, release->controls)
        if (CONTAINS(plan->work.proofs, due->proof) && !has_control(plan, due))
            return fail_input(err, "it lacks the control %s:%s:%s", control_kind_names[due->kind],
                              proof_names[due->proof], due->payload);
    return 0;
}

int audit_plan(const struct plan *plan, const struct release *release, struct error *err)
{
    /* `rerun` selects payloads by id, and would take one with a slash for a path. */
    FOR_EACH (payload, plan->payloads)
        if (strchr(payload->id, '/'))
            return fail_input(err, "it names \"%.100s\", which cannot be one of its payloads",
                              payload->id);
    FOR_EACH (trial, plan->work.trials)
        if (check_trial(plan, trial, err) < 0)
            return -1;
    return check_grid(plan, err) < 0 || check_batches(plan, err) < 0
               ? -1
               : check_controls(plan, release, err);
}
