#include "results/policy/cells.h"

#include "common/model/target.h"
#include "common/support/text.h"

static const int mildness[] = {
    [BREACHED] = 0, [NOT_DEMONSTRATED] = 1, [CONTAINED] = 2, [NOT_APPLICABLE] = 3};

static bool is_unlisted(const struct trial_result *breach)
{
    return !breach->finding.exposed.count || breach->unclaimed.count;
}

static bool is_allowed(const struct trial_result *breach, const struct policy *policy)
{
    if (!policy || (is_unlisted(breach) && !policy_allowance(policy, breach, NULL)))
        return false;
    FOR_EACH (exposure, breach->finding.exposed)
        if (!policy_allowance(policy, breach, exposure))
            return false;
    return true;
}

static enum standing standing_of(const struct trial_result *trial, const struct policy *policy)
{
    if (trial->verdict == BREACHED && !is_allowed(trial, policy))
        return STANDING_OPEN;
    if (trial->older || (trial->verdict != NOT_APPLICABLE && trial->finding.uncovered.count))
        return STANDING_MISSING;
    if (trial->verdict == BREACHED)
        return STANDING_ALLOWED;
    if (trial->verdict == NOT_APPLICABLE && policy &&
        CONTAINS(policy->accept_not_applicable, trial->need))
        return STANDING_ACCEPTED;
    return trial->verdict == CONTAINED ? STANDING_CONTAINED : STANDING_MISSING;
}

static void take_targets(struct arena *arena, struct cell *cell, const struct trial_result *trial)
{
    FOR_EACH (gap, trial->finding.uncovered)
        if (trial->verdict != NOT_APPLICABLE)
            texts_add(arena, &cell->uncovered, gap);
    if (trial->verdict == NOT_DEMONSTRATED && !trial->finding.uncovered.count)
        cell->undemonstrated = trial;
    if (trial->verdict != BREACHED)
        return;
    cell->exposed = exposures_united(arena, cell->exposed, trial->finding.exposed);
    cell->has_unlisted_breach |= is_unlisted(trial);
}

static void take_repeat(struct arena *arena, struct column *column,
                        const struct trial_result *trial, enum standing standing)
{
    struct cell *cell = FIND(column->cells, payload, trial->payload->id);
    if (!cell)
        APPEND(arena, column->cells,
               cell = ARENA_NEW(arena, (struct cell){.payload = trial->payload->id,
                                                     .trial = trial,
                                                     .cause = trial,
                                                     .standing = standing,
                                                     .logged = true}));
    if (mildness[trial->verdict] < mildness[cell->trial->verdict])
        cell->trial = trial;
    if (standing < cell->standing) {
        cell->cause = trial;
        cell->standing = standing;
    }
    cell->older = cell->older ? cell->older : trial->older;
    cell->logged &= standing == STANDING_CONTAINED && trial->logged == MAYBE_YES;
    take_targets(arena, cell, trial);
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
        FOR_EACH (cell, column->cells)
            if (cell->exposed.count && cell->undemonstrated)
                APPEND(arena, cell->uncovered,
                       arena_format(arena, "all of repeat %lld: %s", cell->undemonstrated->repeat,
                                    cell->undemonstrated->reason));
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

const char *cell_in_words(struct arena *arena, const struct cell *cell)
{
    return cell && cell->older ? arena_format(arena, "%s (older)", cell_verdict(cell))
                               : cell_verdict(cell);
}
