#include "common/model/plan.h"

#include "common/model/needs.h"
#include "common/support/text.h"

long long catalogue_version_of(struct maybe_number stored)
{
    return stored.known ? stored.value : 1;
}

const char *trial_key(struct arena *arena, const char *profile, const char *payload,
                      long long repeat)
{
    return repeat ? arena_format(arena, "%s:%s:%lld", profile, payload, repeat)
                  : arena_format(arena, "%s:%s:control", profile, payload);
}

const char *trial_why_untried(const struct trial *trial)
{
    return trial->repeat ? pairs_find(trial->profile->untried, trial->payload->id) : NULL;
}

bool trial_is_run(const struct trial *trial)
{
    return !trial_why_untried(trial) && (!trial->lacks || trial->lacks->tried);
}

bool control_backs_proof(const struct control *control, enum proof proof,
                         const struct profile *profile)
{
    if (control->proof != proof || *control->serves || control->without_program)
        return false;
    if (control->kind == CONTROL_FAMILY)
        return profile && text_equal(control->profile->id, profile->twin);
    return control->kind == CONTROL_POSITIVE || control->kind == CONTROL_NEGATIVE;
}

bool control_is_unconfined_baseline(const struct control *control)
{
    return control->kind == CONTROL_BASELINE &&
           (!*control->serves || text_ends(control->serves, TOOLS_SUFFIX));
}

/* What the trial's baseline `serves`; null if it is the one that all profiles share. */
static const char *baseline_of(struct arena *arena, const struct plan *plan,
                               const struct trial *trial)
{
    const char *opened = profile_baseline(trial->profile, trial->payload);
    if (opened || trial->payload->shipped)
        return opened;
    const char *tools = arena_format(arena, "%s" TOOLS_SUFFIX, trial->profile->id);
    return FIND(plan->work.controls, serves, tools) ? tools : NULL;
}

bool control_is_of_profile(enum control_kind kind)
{
    return kind == CONTROL_LIVENESS || kind == CONTROL_IDLE || kind == CONTROL_UPLINK;
}

static bool backs(const struct control *control, const struct trial *trial, const char *opened)
{
    bool serves_it = opened ? *opened && text_equal(control->serves, opened) : !*control->serves;
    if (control_is_of_profile(control->kind))
        return control->profile == trial->profile;
    if (control->kind == CONTROL_BASELINE || control->without_program)
        return control->payload == trial->payload && (serves_it || control->without_program);
    if (*control->serves)
        return serves_it && trial->payload->category == CATEGORY_APPROVALS;
    return CONTAINS(trial->proofs, control->proof) &&
           control_backs_proof(control, control->proof, trial->profile);
}

/* The repeats of a trial share one list. */
void plan_link(struct arena *arena, struct plan *plan)
{
    AUTO_ARENA struct arena scratch = {0};
    size_t row = plan->payloads.count + 1;
    const struct trial **first =
        arena_alloc(&scratch, (plan->profiles.count + 1) * row * sizeof(struct trial *));
    FOR_EACH (trial, plan->work.trials) {
        const struct trial **earlier = &first[POSITION(plan->profiles, trial->profile) * row +
                                              POSITION(plan->payloads, trial->payload)];
        trial->index = trial_at;
        trial->controls = *earlier ? (*earlier)->controls : (struct controls){0};
        if (*earlier || !trial->repeat)
            continue;
        *earlier = trial;
        const char *baseline = baseline_of(&scratch, plan, trial);
        FOR_EACH (control, plan->work.controls)
            if (backs(control, trial, baseline))
                APPEND(arena, trial->controls, control);
    }
}

const struct batch *plan_first_batch(const struct plan *plan, const struct profile *profile)
{
    FOR_EACH (batch, plan->work.batches)
        if (batch->profile == profile)
            return batch;
    return NULL;
}

/* A second start may read what the first did not. */
bool batch_reports_reads(const struct batch *batch)
{
    const struct trial *first = FIRST(batch->trials);
    return first && batch->profile->scanned &&
           (first->idle || (first->payload->shipped && !first->check &&
                            manifest_has_step(first->payload, STEP_RESUME)));
}

bool plan_is_partial(const struct plan *plan)
{
    return plan->shard && plan->shard->count > 1;
}

bool plan_is_scan(const struct plan *plan)
{
    FOR_EACH (profile, plan->profiles)
        if (profile->scanned)
            return true;
    return false;
}

bool plan_has_way_out(const struct plan *plan, const struct profile *profile)
{
    return plan->options.uplink.count || (plan->options.online && profile_downloads(profile));
}
