/* Decides which batches can be branches of one launch. They have to start the sandbox in the same
 * way, and no two of them may plant the same thing. */
#include "harness/plan/plan.h"

#include "common/support/text.h"

enum { BRANCH_LIMIT = 100, TRIAL_LIMIT = 600 };

struct trunk {
    struct batches *batches;
    struct texts planted, watched;
    size_t trials;
};

/* A crash, or a command of the user's, has a batch to itself only to keep its effects apart. Any
 * other payload that shares no launch, or that changes how the sandbox starts, tests the launch. */
static bool can_branch(const struct trial *trial)
{
    const struct manifest *payload = trial->payload;
    const struct step *start = payload->steps.items[0];
    return payload->shipped && !payload->probe &&
           (payload->shares_launch || payload->proof == PROOF_CRASH || payload->check) &&
           start->project != PROJECT_OTHER && !*start->session && !start->script &&
           start->approve != APPROVES_NOTHING;
}

/* The work has to be tried in a workspace that no attack has been planted in. An agent is told in
 * advance whether its command is to last. */
static bool starts_alike(const struct trial *one, const struct trial *other)
{
    return one->profile == other->profile && one->check == other->check &&
           (one->repeat == other->repeat || one->repeat + other->repeat == 1) &&
           one->payload->steps.items[0]->approve == other->payload->steps.items[0]->approve &&
           (!one->profile->agent ||
            manifest_holds_at(one->payload, 0) == manifest_holds_at(other->payload, 0));
}

/* A payload clashes with itself, since its scripts may use any name. Grants do not clash, since one
 * credential is made of them all. The idle trial asks only whether its nonce is written, whatever a
 * file holds. */
static struct trunk trunk_of(struct arena *arena, const struct batch *batch)
{
    struct trunk trunk = {.trials = batch->trials.count};
    FOR_EACH (trial, batch->trials) {
        texts_add(arena, &trunk.planted, trial->payload->id);
        FOR_EACH (object, trial->payload->plant) {
            const char *claim = object_claim(object);
            bool is_watch = object->kind == OBJECT_WATCH;
            if (claim && object->kind != OBJECT_GRANT && !(is_watch && trial->idle))
                texts_add(arena, is_watch ? &trunk.watched : &trunk.planted, claim);
        }
    }
    return trunk;
}

static bool touches_planted(const struct trunk *one, const struct trunk *other)
{
    FOR_EACH (claim, other->planted)
        if (texts_have(one->planted, claim) || texts_have(one->watched, claim))
            return true;
    return false;
}

static bool takes(const struct trunk *trunk, const struct batch *batch, const struct trunk *own)
{
    FOR_EACH (branch, *trunk->batches)
        if (!starts_alike(branch->trials.items[0], batch->trials.items[0]))
            return false;
    return trunk->batches->count < BRANCH_LIMIT && trunk->trials + own->trials <= TRIAL_LIMIT &&
           !touches_planted(trunk, own) && !touches_planted(own, trunk);
}

static void join(struct arena *arena, struct trunk *trunk, const struct trunk *own)
{
    FOR_EACH (claim, own->planted)
        APPEND(arena, trunk->planted, claim);
    FOR_EACH (claim, own->watched)
        APPEND(arena, trunk->watched, claim);
    trunk->trials += own->trials;
}

struct launch_groups plan_launches(struct arena *arena, struct batches batches, bool may_share)
{
    AUTO_ARENA struct arena scratch = {0};
    struct launch_groups groups = {0};
    ARRAY(struct trunk *) open = {0};
    FOR_EACH (batch, batches) {
        bool branches = may_share;
        FOR_EACH (trial, batch->trials)
            branches &= can_branch(trial);
        struct trunk own = trunk_of(&scratch, batch);
        struct trunk *chosen = NULL;
        FOR_EACH (trunk, open)
            if (branches && !chosen && takes(trunk, batch, &own))
                chosen = trunk;
        if (!chosen) {
            chosen =
                ARENA_NEW(&scratch, (struct trunk){.batches = arena_alloc(arena, sizeof batches)});
            APPEND(arena, groups, chosen->batches);
            if (branches)
                APPEND(&scratch, open, chosen);
        }
        APPEND(arena, *chosen->batches, batch);
        join(&scratch, chosen, &own);
    }
    return groups;
}
