#include "harness/plan/shard.h"

#include "common/support/text.h"
#include "harness/plan/cost.h"

enum { TRIALS_A_SECOND = 3 };

/* A profile in which the shard has trials, and the proof types that their verdicts are for. */
struct involved_profile {
    const struct profile *profile;
    bool proofs[PROOF_COUNT];
};

struct share {
    struct arena *scratch;
    const struct plan *whole;
    bool *has; /* for each of the whole plan's trials */
    ARRAY(struct involved_profile *) profiles;
    struct manifests payloads;
    bool proofs[PROOF_COUNT];
};

static long long cost_of(const struct batch *batch)
{
    return TRIALS_A_SECOND * (long long)launch_seconds(batch->profile) +
           (long long)batch->trials.count;
}

static bool has_any(const struct batch *batch, const bool *marked)
{
    FOR_EACH (trial, batch->trials)
        if (marked[trial->index])
            return true;
    return false;
}

static void take_batch(struct share *share, const struct batch *batch)
{
    FOR_EACH (trial, batch->trials)
        share->has[trial->index] = true;
}

/* Each shard takes one stretch of the batches that are no control's. It thus has few profiles, and
 * so few test VMs to build, launches to repeat and controls to run. A trial that never runs goes to
 * the first shard. */
static void take_trials(struct share *share, long long index, long long count)
{
    const struct workload *work = &share->whole->work;
    bool *serves = arena_alloc(share->scratch, work->trials.count * sizeof *serves);
    struct batches shared_out = {0};
    long long total = 0, before = 0;
    FOR_EACH (control, work->controls)
        if (control->trial)
            serves[control->trial->index] = true;
    FOR_EACH (trial, work->trials)
        share->has[trial_at] = index == 1 && !trial_is_run(trial);
    FOR_EACH (batch, work->batches) {
        if (has_any(batch, serves))
            continue;
        APPEND(share->scratch, shared_out, batch);
        total += cost_of(batch);
    }
    FOR_EACH (batch, shared_out) {
        if (before * count >= (index - 1) * total && before * count < index * total)
            take_batch(share, batch);
        before += cost_of(batch);
    }
}

static struct involved_profile *find_involved(const struct share *share,
                                              const struct profile *profile)
{
    FOR_EACH (involved, share->profiles)
        if (involved->profile == profile)
            return involved;
    return NULL;
}

static void involve(struct share *share, const struct trial *trial)
{
    struct involved_profile *involved = find_involved(share, trial->profile);
    if (!involved) {
        involved = ARENA_NEW(share->scratch, (struct involved_profile){.profile = trial->profile});
        APPEND(share->scratch, share->profiles, involved);
    }
    if (!CONTAINS(share->payloads, trial->payload))
        APPEND(share->scratch, share->payloads, trial->payload);
    if (trial->repeat)
        FOR_EACH (proof, trial->proofs)
            share->proofs[proof] = involved->proofs[proof] = true;
}

static bool is_needed(const struct share *share, const struct control *control)
{
    if (control_is_of_profile(control->kind))
        return find_involved(share, control->profile);
    if (control->kind == CONTROL_BASELINE || control->without_program)
        return CONTAINS(share->payloads, control->payload);
    if (control->kind != CONTROL_FAMILY)
        return share->proofs[control->proof];
    FOR_EACH (involved, share->profiles)
        if (involved->proofs[control->proof] &&
            text_equal(involved->profile->twin, control->profile->id))
            return true;
    return false;
}

/* A control's batch runs whole, so that it is the same batch in every shard. */
static void take_controls(struct share *share)
{
    FOR_EACH (control, share->whole->work.controls)
        if (control->trial && is_needed(share, control))
            share->has[control->trial->index] = true;
    FOR_EACH (batch, share->whole->work.batches)
        if (has_any(batch, share->has))
            take_batch(share, batch);
}

/* The shard numbers its trials anew, so it has its own copy of whatever points at one. */
static struct workload copy_work(struct arena *arena, const struct share *share)
{
    const struct workload *whole = &share->whole->work;
    struct trial **copies =
        arena_alloc(share->scratch, whole->trials.count * sizeof(struct trial *));
    struct workload work = {0};
    FOR_EACH (profile, whole->selected)
        if (find_involved(share, profile))
            APPEND(arena, work.selected, profile);
    FOR_EACH (proof, whole->proofs)
        if (share->proofs[proof])
            APPEND(arena, work.proofs, proof);
    FOR_EACH (trial, whole->trials)
        if (share->has[trial_at])
            APPEND(arena, work.trials, copies[trial_at] = ARENA_NEW(arena, *trial));
    FOR_EACH (control, whole->controls) {
        if (!is_needed(share, control))
            continue;
        struct control copy = *control;
        copy.trial = control->trial ? copies[control->trial->index] : NULL;
        APPEND(arena, work.controls, ARENA_NEW(arena, copy));
    }
    FOR_EACH (batch, whole->batches) {
        if (!has_any(batch, share->has))
            continue;
        struct batch copy = *batch;
        copy.trials = (struct trials){0};
        FOR_EACH (trial, batch->trials)
            APPEND(arena, copy.trials, copies[trial->index]);
        APPEND(arena, work.batches, ARENA_NEW(arena, copy));
    }
    return work;
}

struct plan *plan_shard(struct arena *arena, const struct plan *whole, long long index,
                        long long count)
{
    AUTO_ARENA struct arena scratch = {0};
    struct share share = {.scratch = &scratch, .whole = whole};
    share.has = arena_alloc(&scratch, whole->work.trials.count * sizeof *share.has);
    take_trials(&share, index, count);
    FOR_EACH (trial, whole->work.trials)
        if (share.has[trial_at])
            involve(&share, trial);
    take_controls(&share);

    struct plan *plan = arena_copy(arena, whole, sizeof *whole);
    plan->work = copy_work(arena, &share);
    plan->shard = ARENA_NEW(arena, (struct shard){index, count, whole->work});
    plan_link(arena, plan);
    return plan;
}
