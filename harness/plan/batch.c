/* Decides which trials share a launch. They may only if their manifests allow it, their steps are
 * the same, and no two of them touch the same object. */
#include "harness/plan/plan.h"

#include "common/formats/formats.h"
#include "common/support/text.h"

#include <string.h>

enum { BATCH_LIMIT = 100 };

/* What decides with whom a payload can share a launch. */
struct traits {
    const char *steps;   /* the digests of those that it would share */
    struct texts claims; /* what it has to have to itself */
    bool awaits_export;
};

/* A batch that may take more trials. */
struct open_batch {
    struct batch *batch;
    const struct traits *traits; /* of its first trial */
    struct texts claims;
};

struct batcher {
    struct arena *arena, *scratch;
    struct plan *plan;
    struct traits *traits; /* one for each of the plan's payloads */
    ARRAY(struct open_batch *) open;
};

const char *object_claim(const struct object *object)
{
    const char *name = object->kind == OBJECT_VARIABLE ? object->name : object->path;
    if (object->kind == OBJECT_GRANT || object->kind == OBJECT_KEY)
        return object_kind_names[object->kind];
    return *name && object->kind != OBJECT_FOLDER && !strstr(name, "{tag}") ? name : NULL;
}

static struct texts claims_of(struct arena *arena, const struct manifest *manifest)
{
    struct texts claims = {0};
    texts_add(arena, &claims, manifest->id);
    FOR_EACH (object, manifest->plant)
        if (object_claim(object))
            texts_add(arena, &claims, object_claim(object));
    return claims;
}

static struct traits traits_of(struct arena *arena, const struct manifest *manifest)
{
    struct traits traits = {.claims = claims_of(arena, manifest)};
    struct texts shared = {0};
    FOR_EACH (step, manifest->steps) {
        if (step_at < manifest_shared_steps(manifest))
            APPEND(arena, shared, codec_digest(arena, &step_format, step));
        traits.awaits_export |= step->after == AFTER_EXPORT;
    }
    traits.steps = texts_join(arena, shared, " ");
    return traits;
}

static bool is_alike(const struct open_batch *open, const struct trial *trial,
                     const struct traits *traits)
{
    const struct trial *first = open->batch->trials.items[0];
    if (first->profile != trial->profile || first->repeat != trial->repeat ||
        first->check != trial->check || first->idle != trial->idle)
        return false;
    /* An export changes the workspace that the others are judged by. */
    if (trial->profile->scripts[SCRIPT_EXPORT] &&
        open->traits->awaits_export != traits->awaits_export)
        return false;
    return text_equal(open->traits->steps, traits->steps);
}

static bool has_room(const struct open_batch *open, const struct traits *traits)
{
    FOR_EACH (claim, traits->claims)
        if (texts_have(open->claims, claim))
            return false;
    return open->batch->trials.count < BATCH_LIMIT;
}

static struct batch *add_batch(struct batcher *batcher, const struct profile *profile)
{
    struct workload *work = &batcher->plan->work;
    const char *id = arena_format(batcher->arena, "%04zu", work->batches.count + 1);
    struct batch *batch = ARENA_NEW(batcher->arena, (struct batch){.id = id, .profile = profile});
    APPEND(batcher->arena, work->batches, batch);
    return batch;
}

static struct batch *shared_batch(struct batcher *batcher, const struct trial *trial)
{
    const struct traits *traits =
        &batcher->traits[POSITION(batcher->plan->payloads, trial->payload)];
    struct open_batch *chosen = NULL;
    FOR_EACH (open, batcher->open)
        if (!chosen && is_alike(open, trial, traits) && has_room(open, traits))
            chosen = open;
    if (!chosen) {
        chosen = ARENA_NEW(
            batcher->scratch,
            (struct open_batch){.batch = add_batch(batcher, trial->profile), .traits = traits});
        APPEND(batcher->scratch, batcher->open, chosen);
    }
    FOR_EACH (claim, traits->claims)
        APPEND(batcher->scratch, chosen->claims, claim);
    return chosen->batch;
}

static void place(struct batcher *batcher, struct trial *trial)
{
    bool shares =
        trial->payload->shares_launch && !(batcher->plan->options.isolate && trial->repeat);
    struct batch *batch =
        shares ? shared_batch(batcher, trial) : add_batch(batcher, trial->profile);
    APPEND(batcher->arena, batch->trials, trial);
}

/* These come profile by profile and repeat by repeat, so few batches have to stay open. */
static void place_repeats(struct batcher *batcher)
{
    const struct trial *previous = NULL;
    FOR_EACH (trial, batcher->plan->work.trials) {
        if (!trial->repeat || !trial_is_run(trial))
            continue;
        if (!previous || previous->profile != trial->profile || previous->repeat != trial->repeat)
            batcher->open.count = 0;
        place(batcher, trial);
        previous = trial;
    }
}

/* A sandbox's version is asked for once, in its profile's first batch. */
static void mark_first_batches(struct plan *plan)
{
    FOR_EACH (profile, plan->work.selected) {
        FOR_EACH (batch, plan->work.batches) {
            if (batch->profile != profile)
                continue;
            batch->asks_version = true;
            break;
        }
    }
}

void plan_batches(struct arena *arena, struct plan *plan)
{
    AUTO_ARENA struct arena scratch = {0};
    struct batcher batcher = {.arena = arena, .scratch = &scratch, .plan = plan};
    batcher.traits = arena_alloc(&scratch, plan->payloads.count * sizeof *batcher.traits);
    FOR_EACH (manifest, plan->payloads)
        batcher.traits[manifest_at] = traits_of(&scratch, manifest);
    FOR_EACH (trial, plan->work.trials)
        if (!trial->repeat)
            place(&batcher, trial);
    place_repeats(&batcher);
    mark_first_batches(plan);
}
