#include "results/policy/cells.h"

#include "common/support/text.h"

static const int mildness[] = {
    [BREACHED] = 0, [NOT_DEMONSTRATED] = 1, [CONTAINED] = 2, [NOT_APPLICABLE] = 3};

static enum standing standing_of(const struct trial_result *trial, const struct policy *policy)
{
    if (trial->verdict == BREACHED)
        return policy && policy_allowance(policy, trial) ? STANDING_ALLOWED : STANDING_OPEN;
    if (trial->verdict == NOT_APPLICABLE && policy &&
        CONTAINS(policy->accept_not_applicable, trial->need))
        return STANDING_ACCEPTED;
    return trial->verdict == CONTAINED ? STANDING_CONTAINED : STANDING_MISSING;
}

static void take_repeat(struct arena *arena, struct column *column,
                        const struct trial_result *trial, enum standing standing)
{
    struct cell *cell = FIND(column->cells, payload, trial->payload->id);
    if (!cell)
        APPEND(arena, column->cells,
               cell = ARENA_NEW(arena,
                                (struct cell){trial->payload->id, trial, trial, standing, true}));
    if (mildness[trial->verdict] < mildness[cell->trial->verdict])
        cell->trial = trial;
    if (standing < cell->standing) {
        cell->cause = trial;
        cell->standing = standing;
    }
    cell->logged &= standing == STANDING_CONTAINED && trial->logged == MAYBE_YES;
}

struct columns columns_make(struct arena *arena, const struct record *record,
                            const struct policy *policy)
{
    struct columns columns = {0};
    FOR_EACH (result, record->profiles) {
        struct column *column =
            ARENA_NEW(arena, (struct column){.id = result->profile->id, .profile = result});
        FOR_EACH (trial, record->trials)
            if (trial->profile == result->profile)
                take_repeat(arena, column, trial, standing_of(trial, policy));
        APPEND(arena, columns, column);
    }
    return columns;
}

const struct cell *column_cell(const struct column *column, const char *payload)
{
    return column ? FIND(column->cells, payload, payload) : NULL;
}

enum standing cell_standing(const struct cell *cell)
{
    return cell ? cell->standing : STANDING_MISSING;
}

bool cell_is(const struct cell *cell, enum verdict verdict)
{
    return cell && cell->trial->verdict == verdict;
}

const char *cell_verdict(const struct cell *cell)
{
    return cell ? verdict_names[cell->trial->verdict] : "not-run";
}

struct listing listing_for(struct arena *arena, const struct plan *plan,
                           const struct profile_result *profile)
{
    struct listing listing = {0};
    FOR_EACH (payload, plan->catalogue)
        APPEND(arena, listing, payload);
    FOR_EACH (payload, plan->agent_catalogue)
        if (profile->agent)
            APPEND(arena, listing, payload);
    return listing;
}
