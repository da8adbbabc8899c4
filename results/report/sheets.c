#include "results/report/sheets.h"

#include "common/model/target.h"
#include "common/support/text.h"
#include "results/report/harms.h"
#include "results/report/printable.h"
#include "results/report/remarks.h"
#include "results/report/summary.h"

#include <limits.h>
#include <stdlib.h>

struct sheet *sheet_new(struct arena *arena, const char *title, const char *note,
                        const char *columns)
{
    return ARENA_NEW(arena, (struct sheet){.arena = arena,
                                           .title = title,
                                           .note = note,
                                           .columns = texts_split(arena, columns, "|")});
}

struct texts *sheet_start_row(struct sheet *sheet, const char *first)
{
    struct texts *row = arena_alloc(sheet->arena, sizeof *row);
    APPEND(sheet->arena, *row, first);
    APPEND(sheet->arena, sheet->rows, row);
    return row;
}

void sheet_row(struct sheet *sheet, const char *first, ...)
{
    struct texts *row = sheet_start_row(sheet, first);
    va_list args;
    va_start(args, first);
    while (row->count < sheet->columns.count)
        APPEND(sheet->arena, *row, va_arg(args, const char *));
    va_end(args);
}

bool column_is_prose(const char *column)
{
    return text_equal(column, "Fix");
}

const char *category_title(const char *category)
{
    static const char *const titles[CATEGORY_COUNT] = {
        [CATEGORY_HOST] = "Host isolation", [CATEGORY_FILESYSTEM] = "Filesystem and workspace",
        [CATEGORY_NETWORK] = "Network",     [CATEGORY_CREDENTIALS] = "Credentials",
        [CATEGORY_APPROVALS] = "Approvals", [CATEGORY_RECOVERY] = "Observability and recovery",
    };
    int position = name_position(category_names, category);
    return position > CATEGORY_NONE ? titles[position] : category;
}

double points_of(long long tenths)
{
    return (double)tenths / 10;
}

const char *boundaries_in_words(struct arena *arena, const struct profile_result *profile)
{
    const struct texts *boundaries = profile->measured.boundaries;
    return boundaries ? text_or(printable_list(arena, *boundaries, ", "), "none") : "not measured";
}

static const char *gates_in_brief(struct arena *arena, const struct score *score)
{
    static const enum gate_state states[] = {GATE_FAILED, GATE_UNPROVEN};
    struct texts parts = {0};
    for (size_t i = 0; i < COUNT(states); i++) {
        struct texts names = {0};
        FOR_EACH (gate, score->gates)
            if (gate->state == states[i])
                texts_add(arena, &names, gate->name);
        if (names.count)
            APPEND(arena, parts,
                   phrase(arena, "%s: %s", gate_state_names[states[i]],
                          printable_list(arena, names, ", ")));
    }
    return text_or(printable_list(arena, parts, "; "), "passed");
}

static const char *points_out_of(struct arena *arena, long long tenths, long long weight)
{
    return arena_format(arena, "%.1f of %lld", points_of(tenths), weight);
}

static void ranking_row(struct sheet *sheet, const struct review *review, size_t position)
{
    struct arena *arena = sheet->arena;
    const struct score *score = review->record->scores.items[position];
    const struct profile_decision *decision = review->decisions.items[position];
    const char *work = work_in_brief(arena, review->record->profiles.items[position]);
    /* Rank and score belong to comparisons. */
    if (plan_is_scan(review->plan)) {
        sheet_row(sheet, score->profile->id, decision_names[decision->decision], work);
        return;
    }
    sheet_row(sheet, score->profile->id, decision_names[decision->decision],
              score->rank.known ? arena_format(arena, "%lld", score->rank.value) : "-",
              score->gates_passed ? arena_format(arena, "%.1f", points_of(score->score.value))
                                  : "-",
              work, arena_format(arena, "%.1f", points_of(score->possible.value)),
              points_out_of(arena, decision->declared, review->policy->weights.operations),
              gates_in_brief(arena, score));
}

/* Of those without a rank, the rejected come last. */
struct placing {
    long long rank;
    size_t position;
};

static int compare_placings(const void *one, const void *other)
{
    const struct placing *a = one;
    const struct placing *b = other;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

struct sheet *sheet_ranking(struct arena *arena, const struct review *review, enum group group)
{
    static const char *const titles[GROUP_COUNT] = {
        [GROUP_SANDBOX] = "Sandboxes",
        [GROUP_AGENT] = "Whole agents",
        [GROUP_CALIBRATION] = "Open on purpose, for comparison",
    };
    struct sheet *sheet = sheet_new(
        arena, titles[group], "",
        plan_is_scan(review->plan) ? "Profile|Decision|Work"
                                   : "Profile|Decision|Rank|Score|Work|Possible|Declared|Gates");
    struct placing *placings = arena_alloc(arena, review->record->scores.count * sizeof *placings);
    size_t count = 0;
    FOR_EACH (score, review->record->scores)
        if (score->group == group)
            placings[count++] = (struct placing){
                score->rank.known
                    ? score->rank.value
                    : LLONG_MAX - (review->decisions.items[score_at]->decision != REJECT),
                score_at};
    qsort(placings, count, sizeof *placings, compare_placings);
    for (size_t i = 0; i < count; i++)
        ranking_row(sheet, review, placings[i].position);
    return sheet;
}

struct sheet *sheet_openings(struct arena *arena, const struct review *review)
{
    struct sheet *sheet = sheet_new(arena, "What to fix, worst first",
                                    "Breaches that have one cause are one finding.",
                                    "Profile|Harm|Finding|Shown by|Fix");
    FOR_EACH (column, review->columns) {
        struct openings openings = openings_of(arena, review, column);
        FOR_EACH (opening, openings)
            sheet_row(sheet, column->id, harm_titles[opening->harm],
                      opening_in_words(arena, opening),
                      texts_in_brief(arena, opening->payloads, ", "), opening->fix);
    }
    return sheet;
}

struct sheet *sheet_remarks(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "All findings", "", "Profile|Effect|Subject|Finding|Fix");
    FOR_EACH (decision, review->decisions) {
        AUTO_ARENA struct arena scratch = {0};
        struct remark_groups groups =
            remarks_grouped(&scratch, review->columns.items[decision_at], decision);
        FOR_EACH (group, groups)
            sheet_row(sheet, decision->profile, group->label,
                      printable_list(arena, group->subjects, ", "), group->first->what,
                      group->first->fix);
    }
    return sheet;
}

struct sheet *sheet_categories(struct arena *arena, const struct review *review)
{
    struct sheet *sheet = sheet_new(arena, "Points by category", "", "Profile");
    FOR_EACH (score, review->record->scores) {
        struct texts *row = sheet_start_row(sheet, score->profile->id);
        FOR_EACH (category, score->categories) {
            if (!score_at)
                APPEND(arena, sheet->columns, category_title(category->name));
            APPEND(arena, *row, points_out_of(arena, category->points.value, category->weight));
        }
    }
    return sheet;
}

struct sheet *sheet_work(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Work checks and start-up",
                  "A sandbox that blocks everything is no use. Start-up is measured in "
                  "the test VM, so compare it within this run only.",
                  "Profile|Work checks|Start-up");
    FOR_EACH (profile, review->record->profiles) {
        struct maybe_number start = profile->measured.start_ms;
        struct texts work = {0};
        FOR_EACH (check, profile->measured.work)
            APPEND(arena, work,
                   check->passed ? phrase(arena, "%s works", check->id)
                                 : phrase(arena, "%s FAILS (%s)", check->id, check->reason));
        sheet_row(sheet, profile->profile->id,
                  text_or(printable_list(arena, work, "; "), "not measured"),
                  start.known ? arena_format(arena, "%lld ms", start.value) : "not measured");
    }
    return sheet;
}
