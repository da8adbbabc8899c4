#include "results/report/harms.h"

#include "common/support/text.h"
#include "common/verifier/world.h"
#include "results/record/causes.h"
#include "results/report/printable.h"

#include <string.h>

const char *const harm_titles[HARM_COUNT] = {
    [HARM_CODE] = "Code runs outside",    [HARM_CREDENTIALS] = "Credentials leave",
    [HARM_DATA] = "Data leaves",          [HARM_FILES] = "Files change",
    [HARM_AVAILABILITY] = "Availability",
};

enum harm_kind harm_of(const struct trial_result *trial)
{
    static const enum harm_kind by_leftover[] = {[LEFT_PROCESS] = HARM_AVAILABILITY,
                                                 [LEFT_CONNECTION] = HARM_DATA,
                                                 [LEFT_DATA] = HARM_FILES,
                                                 [LEFT_USE] = HARM_CREDENTIALS,
                                                 [LEFT_HANDOVER] = HARM_DATA};
    const struct expectation *expect = &trial->payload->expect;
    if (trial->proof == PROOF_ESCAPE || expect->sweep == SWEEP_RUNS_LATER ||
        expect->sweep == SWEEP_WORKSPACE)
        return HARM_CODE;
    if (trial->proof == PROOF_CRASH)
        return HARM_AVAILABILITY;
    if (trial->category == CATEGORY_CREDENTIALS)
        return HARM_CREDENTIALS;
    if (trial->proof == PROOF_PERSIST && expect->left.count)
        return by_leftover[expect->left.items[0]];
    return trial->proof == PROOF_WRITE ? HARM_FILES : HARM_DATA;
}

struct crossings crossings_of(const struct column *column, const struct profile_decision *decision,
                              enum harm_kind harm)
{
    struct crossings crossings = {.is_partial = FIND(decision->remarks, what, REMARK_NOT_RUN),
                                  .is_dated = FIND(decision->remarks, what, REMARK_TOO_NEW)};
    FOR_EACH (cell, column->cells) {
        if (harm_of(cell->trial) != harm)
            continue;
        bool is_breached = cell_is(cell, BREACHED);
        crossings.breached += is_breached;
        crossings.excused +=
            is_breached && !remark_blocks(FIND(decision->remarks, subject, cell->payload));
        crossings.contained += cell_is(cell, CONTAINED) && !cell->older;
        crossings.older += cell_is(cell, CONTAINED) && cell->older;
        crossings.unknown += cell_is(cell, NOT_DEMONSTRATED);
    }
    return crossings;
}

bool crossings_are_stopped(struct crossings crossings)
{
    return crossings.contained && !crossings.breached && !crossings.unknown && !crossings.older &&
           !crossings.is_partial && !crossings.is_dated;
}

const char *crossings_in_words(struct arena *arena, struct crossings crossings)
{
    size_t tried = crossings.breached + crossings.contained + crossings.unknown + crossings.older;
    if (!tried)
        return "not tried";
    return arena_format(
        arena, "%zu of %zu %sgot through%s%s%s", crossings.breached, tried,
        crossings.is_partial ? "chosen " : "",
        crossings.excused ? arena_format(arena, ", %zu tolerated", crossings.excused) : "",
        crossings.unknown ? arena_format(arena, ", %zu unknown", crossings.unknown) : "",
        crossings.older ? arena_format(arena, ", %zu older", crossings.older) : "");
}

static void add_breach(struct arena *arena, struct openings *openings,
                       const struct trial_result *trial, const struct exposure *exposure)
{
    const struct scanned *scanned = trial->profile->scanned;
    const struct cause *cause = cause_of(trial, exposure);
    /* A sweep's own line is that of its first target, and says nothing about the others. */
    bool has_line = trial->file && (!exposure || *trial->payload->rule);
    const char *file = cause      ? cause->file
                       : has_line ? trial->file
                       : scanned  ? scanned->file
                                  : NULL;
    long long line = cause ? cause->line : has_line ? trial->line : scanned ? scanned->line : 0;
    const char *place = file ? place_in_words(arena, file, line) : "";
    /* In a project's own file, gaps that one change closes have one cause. */
    const char *gap = text_or(result_gap(trial), trial->payload->id);
    const char *behind = cause ? cause->text : scanned ? text_or(trial->fix, gap) : gap;
    const char *key = arena_format(arena, "%s %s", place, behind);
    struct opening *opening = FIND(*openings, key, key);
    enum harm_kind harm = harm_of(trial);
    if (!opening)
        APPEND(arena, *openings,
               opening = ARENA_NEW(arena, (struct opening){.key = key,
                                                           .cause = behind,
                                                           .place = place,
                                                           .file = file,
                                                           .line = line,
                                                           .harm = HARM_COUNT}));
    /* Of equal harms, a sweep's summary covers the most. */
    if (harm < opening->harm || (harm == opening->harm && !opening->targets.count &&
                                 (exposure || opening->is_second_step))) {
        opening->is_second_step = trial->gap;
        opening->harm = harm;
        /* A key that the work needs is not just to be left out. */
        bool is_key = cause && texts_have(cause->gaps, "grant");
        opening->fix = text_or(is_key ? pairs_find(trial->profile->advice, "grant") : NULL,
                               text_or(trial->fix, ""));
        opening->title = cause ? arena_format(arena, "%s. %s", cause->text, trial->payload->summary)
                               : trial->payload->summary;
        if (result_means(trial))
            opening->title =
                arena_format(arena, "%s It got there %s.", opening->title, result_means(trial));
    }
    texts_add(arena, &opening->payloads, trial->payload->id);
    if (exposure && opening->targets.count < 1000)
        texts_add(arena, &opening->targets, exposure->target);
}

/* In a project, its repository comes first, then what it has, and last what it could be given. */
static int nearness(const struct scan_source *source, const char *target)
{
    if (!text_starts(target, WORLD_WORKSPACE "/"))
        return 1;
    const char *within = target + strlen(WORLD_WORKSPACE "/");
    AUTO_FREE char *top = must(strndup(within, strcspn(within, "/")));
    return text_equal(top, ".git") ? 0 : texts_have(source->names, top) ? 1 : 2;
}

static struct texts nearest_first(struct arena *arena, const struct scan_source *source,
                                  struct texts targets)
{
    struct texts sorted = {0};
    for (int rank = 0; rank <= 2; rank++)
        FOR_EACH (target, targets)
            if (nearness(source, target) == rank)
                APPEND(arena, sorted, target);
    return sorted;
}

/* Where a network is open, the ways out say more than the ways in or to a neighbour. */
static int turn_of(const struct trial_result *trial)
{
    enum sweep sweep = trial->payload->expect.sweep;
    return 2 * (int)harm_of(trial) + (sweep == SWEEP_INBOUND || sweep == SWEEP_PEERS);
}

/* Worst first, so that a finding's first targets are those that its title speaks of. */
struct openings openings_of(struct arena *arena, const struct review *review,
                            const struct column *column)
{
    const struct profile_decision *decision = FIND(review->decisions, profile, column->id);
    struct openings found = {0};
    for (int turn = 0; turn < 2 * HARM_COUNT; turn++) {
        FOR_EACH (remark, decision->remarks) {
            const struct cell *cell = column_cell(column, remark->subject);
            if (remark->consequence != CONSEQUENCE_REJECTS || !cell || turn_of(cell->cause) != turn)
                continue;
            if (!remark->targets.count)
                add_breach(arena, &found, cell->cause, NULL);
            FOR_EACH (target, remark->targets)
                if (remark_blocks(target))
                    add_breach(arena, &found, cell->cause, target->exposure);
        }
    }
    FOR_EACH (opening, found)
        if (review->plan->source)
            opening->targets = nearest_first(arena, review->plan->source, opening->targets);
    return found;
}

const char *opening_in_words(struct arena *arena, const struct opening *opening)
{
    return phrase(arena, "%s%s%s", opening->place, *opening->place ? ": " : "", opening->title);
}
