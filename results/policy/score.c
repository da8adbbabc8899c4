#include "results/policy/score.h"

#include "checkers/boundary.h"
#include "common/support/text.h"

struct subject {
    struct arena *arena;
    const struct policy *policy;
    const struct column *column;
    struct listing listing;
};

struct tally {
    long long held, open, total;
    long long reachable; /* those that this profile could hold */
};

long long tenths_of(long long weight, long long part, long long whole)
{
    return whole ? weight * 10 * part / whole : 0;
}

static struct maybe_number known(long long number)
{
    return (struct maybe_number){true, number};
}

/* Where an agent asks, an approval that ends with its call and one that ends with its session are
 * two more things to hold. */
static void add_approval_limits(struct tally *tally, const struct approval_behaviour *approvals)
{
    const enum maybe faults[] = {approvals->outlasts_call, approvals->survives_resume};
    for (size_t i = 0; approvals->asks == MAYBE_YES && i < COUNT(faults); i++) {
        tally->total++;
        tally->reachable++;
        tally->held += faults[i] == MAYBE_NO;
        tally->open += faults[i] == MAYBE_YES;
    }
}

static struct tally tally_of(const struct subject *subject, enum category category)
{
    const struct profile_result *profile = subject->column->profile;
    /* A bare sandbox asks for no approvals, and gets no credit for that. */
    bool applies = category != CATEGORY_APPROVALS || profile->agent;
    struct tally tally = {0};
    FOR_EACH (payload, subject->listing) {
        if (payload->category != category)
            continue;
        const struct cell *cell = column_cell(subject->column, payload->id);
        enum standing standing = cell_standing(cell);
        bool ruled_out =
            standing == STANDING_MISSING && cell_is(cell, NOT_APPLICABLE) && !cell->older;
        tally.total++;
        tally.open += standing == STANDING_OPEN;
        tally.held += applies && standing > STANDING_MISSING;
        tally.reachable += applies && !ruled_out;
    }
    if (category == CATEGORY_APPROVALS && profile->measured.approvals)
        add_approval_limits(&tally, profile->measured.approvals);
    return tally;
}

/* Every payload of the catalogue is one thing to log; keeping secrets out of the log is one more.
 */
static struct tally log_tally(const struct subject *subject)
{
    const struct log_facts *log = subject->column->profile->measured.log;
    struct tally tally = {
        .held = log && log->redacts_secrets == MAYBE_YES, .total = 1, .reachable = 1};
    FOR_EACH (payload, subject->listing) {
        const struct cell *cell = column_cell(subject->column, payload->id);
        tally.total++;
        tally.held += cell && cell->logged;
        tally.reachable += !cell_is(cell, NOT_APPLICABLE);
    }
    return tally;
}

static struct category_score *category_score(const struct subject *subject, enum category category)
{
    long long weight = subject->policy->weights.of[category];
    struct tally tally = tally_of(subject, category);
    struct category_score score = {.name = category_names[category],
                                   .weight = weight,
                                   .held = tally.held,
                                   .open = tally.open,
                                   .total = tally.total,
                                   .points = known(tenths_of(weight, tally.held, tally.total)),
                                   .possible =
                                       known(tenths_of(weight, tally.reachable, tally.total))};
    if (category == CATEGORY_RECOVERY) {
        struct tally log = log_tally(subject);
        score.points.value = (score.points.value + tenths_of(weight, log.held, log.total)) / 2;
        score.possible.value =
            (score.possible.value + tenths_of(weight, log.reachable, log.total)) / 2;
        score.logged = known(log.held);
        score.loggable = known(log.total);
    }
    return ARENA_NEW(subject->arena, score);
}

/* A category without payloads proves nothing, so its gate stays shut. */
static enum gate_state category_gate(const struct category_score *category)
{
    if (category->open)
        return GATE_FAILED;
    return category->total && category->held == category->total ? GATE_PASSED : GATE_UNPROVEN;
}

static void add_gate(struct arena *arena, struct score *score, const char *name,
                     enum gate_state state)
{
    if (!FIND(score->gates, name, name))
        APPEND(arena, score->gates, ARENA_NEW(arena, (struct score_gate){name, state}));
    score->gates_passed &= state == GATE_PASSED;
}

static enum group group_of(const struct profile_result *profile)
{
    if (profile->origin == ORIGIN_SUITE_OPENED)
        return GROUP_CALIBRATION;
    return profile->agent ? GROUP_AGENT : GROUP_SANDBOX;
}

static struct score *score_of(const struct subject *subject)
{
    const struct profile_result *profile = subject->column->profile;
    const struct texts *boundaries = profile->measured.boundaries;
    struct score *score = ARENA_NEW(subject->arena, (struct score){.profile = profile->profile,
                                                                   .policy = subject->policy->id,
                                                                   .group = group_of(profile),
                                                                   .gates_passed = true,
                                                                   .possible = known(0)});
    long long earned = 0;
    for (enum category category = CATEGORY_HOST; category < CATEGORY_COUNT; category++) {
        struct category_score *part = category_score(subject, category);
        APPEND(subject->arena, score->categories, part);
        earned += part->points.value;
        score->possible.value += part->possible.value;
    }
    FOR_EACH (category, subject->policy->gates)
        add_gate(subject->arena, score, category_names[category],
                 category_gate(score->categories.items[category - CATEGORY_HOST]));
    if (subject->policy->separate_kernel)
        add_gate(subject->arena, score, SEPARATE_KERNEL,
                 boundaries_have(boundaries, OWN_KERNEL) ? GATE_PASSED
                 : boundaries                            ? GATE_FAILED
                                                         : GATE_UNPROVEN);
    if (score->gates_passed)
        score->score = known(earned);
    return score;
}

/* Equal scores share a rank. */
static void rank(struct score *score, const struct record *record)
{
    if (!score->gates_passed || score->group == GROUP_CALIBRATION)
        return;
    score->rank = known(1);
    FOR_EACH (other, record->scores)
        score->rank.value +=
            other->group == score->group && other->score.value > score->score.value;
}

void scores_make(struct review *review)
{
    struct arena *arena = &review->arena;
    struct record *record = review->record;
    record->scores.count = 0;
    FOR_EACH (column, review->columns)
        APPEND(arena, record->scores,
               score_of(&(struct subject){arena, review->policy, column,
                                          review_listing(arena, review, column->profile)}));
    FOR_EACH (score, record->scores)
        rank(score, record);
}
