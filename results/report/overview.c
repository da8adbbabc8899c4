#include "results/report/overview.h"

#include "common/model/target.h"
#include "common/support/text.h"
#include "results/report/formats.h"
#include "results/report/printable.h"
#include "results/report/remarks.h"
#include "results/report/summary.h"

#include <stdlib.h>
#include <string.h>

enum { CAUSES_SHOWN = 10 };

/* The worst comes first. */
static const int urgencies[] = {[REJECT] = 0, [INSUFFICIENT] = 1, [APPROVE] = 2};

void overview_free(struct overview *overview)
{
    arena_free(&overview->arena);
}

static void add_cause(struct overview *overview, const struct overview_row *row,
                      const struct opening *opening)
{
    struct arena *arena = &overview->arena;
    struct shared_cause *cause = FIND(overview->causes, key, opening->cause);
    if (!cause)
        APPEND(arena, overview->causes,
               cause = ARENA_NEW(arena, (struct shared_cause){
                                            .key = arena_text(arena, opening->cause),
                                            .harm = HARM_COUNT,
                                        }));
    if (opening->harm < cause->harm) {
        cause->harm = opening->harm;
        cause->title = arena_text(arena, opening->title);
        cause->fix = arena_text(arena, opening->fix);
    }
    if (cause->last != row)
        APPEND(arena, cause->projects, row->name);
    cause->last = row;
}

/* What stands in the way where no breach does. */
static const char *first_blocker(struct arena *arena, const struct review *review)
{
    FOR_EACH (decision, review->decisions) {
        if (decision->decision != review->decision)
            continue;
        struct remark_groups groups =
            remarks_grouped(arena, review->columns.items[decision_at], decision);
        FOR_EACH (group, groups)
            if (remark_blocks(group->first))
                return phrase(arena, "%s: %s", subjects_in_brief(arena, group), group->first->what);
    }
    return "Nothing blocks its approval.";
}

void overview_add(struct overview *overview, const struct review *review)
{
    AUTO_ARENA struct arena scratch = {0};
    struct arena *arena = &overview->arena;
    const struct profile_decision *sole = sole_candidate(review);
    const char *name = review->plan->source ? project_in_words(&scratch, review)
                       : sole               ? sole->profile
                                            : review->folder;
    struct overview_row *row = ARENA_NEW(
        arena,
        (struct overview_row){.name = arena_text(arena, name),
                              .folder = arena_text(arena, review->folder),
                              .measured = arena_format(arena, "%.10s", review->plan->created),
                              .decision = review->decision,
                              .harm = HARM_COUNT});
    const char *finding = first_blocker(&scratch, review);
    struct texts work = {0};
    struct decisions candidates = candidates_of(&scratch, review);
    FOR_EACH (candidate, candidates) {
        const struct column *column = FIND(review->columns, id, candidate->profile);
        const char *brief = work_in_brief(&scratch, column->profile);
        APPEND(&scratch, work, sole ? brief : phrase(&scratch, "%s: %s.", column->id, brief));
        struct openings openings = openings_of(&scratch, review, column);
        FOR_EACH (opening, openings) {
            add_cause(overview, row, opening);
            if (opening->harm >= row->harm)
                continue;
            row->harm = opening->harm;
            finding = phrase(&scratch, "%s. %s", harm_titles[row->harm],
                             opening_in_words(&scratch, opening));
        }
    }
    row->finding = arena_text(arena, finding);
    row->work = texts_join(arena, work, " ");
    APPEND(arena, overview->rows, row);
    if (!texts_have(overview->policies, review->policy->id))
        APPEND(arena, overview->policies, arena_text(arena, review->policy->id));
}

void overview_add_unread(struct overview *overview, const char *folder, const char *why)
{
    struct arena *arena = &overview->arena;
    APPEND(arena, overview->rows,
           ARENA_NEW(arena, (struct overview_row){
                                .name = arena_text(arena, folder),
                                .folder = arena_text(arena, folder),
                                .work = "not measured",
                                .finding = phrase(arena, "The run cannot be read: %s", why),
                                .measured = "-",
                                .decision = INSUFFICIENT,
                                .harm = HARM_COUNT}));
}

static size_t decided_as(const struct overview *overview, enum decision decision)
{
    size_t count = 0;
    FOR_EACH (row, overview->rows)
        count += row->decision == decision;
    return count;
}

enum decision overview_decision(const struct overview *overview)
{
    if (decided_as(overview, REJECT))
        return REJECT;
    return decided_as(overview, APPROVE) == overview->rows.count ? APPROVE : INSUFFICIENT;
}

static int compare_rows(const void *one, const void *other)
{
    const struct overview_row *a = *(struct overview_row *const *)one;
    const struct overview_row *b = *(struct overview_row *const *)other;
    if (a->decision != b->decision)
        return urgencies[a->decision] - urgencies[b->decision];
    if (a->harm != b->harm)
        return (int)a->harm - (int)b->harm;
    return text_equal(a->name, b->name) ? strcmp(a->folder, b->folder) : strcmp(a->name, b->name);
}

static int compare_causes(const void *one, const void *other)
{
    const struct shared_cause *a = *(struct shared_cause *const *)one;
    const struct shared_cause *b = *(struct shared_cause *const *)other;
    if (a->projects.count != b->projects.count)
        return a->projects.count > b->projects.count ? -1 : 1;
    return a->harm != b->harm ? (int)a->harm - (int)b->harm : strcmp(a->key, b->key);
}

static struct sheet *sheet_projects(struct overview *overview)
{
    struct sheet *sheet = sheet_new(&overview->arena, "Projects, worst first", "",
                                    "Project|Decision|Work|Worst finding|Measured|Run");
    sheet->is_wordy = true;
    qsort(overview->rows.items, overview->rows.count, sizeof(void *), compare_rows);
    FOR_EACH (row, overview->rows)
        sheet_row(sheet, row->name, decision_names[row->decision], row->work, row->finding,
                  row->measured, row->folder);
    return sheet;
}

static struct sheet *sheet_causes(struct overview *overview)
{
    struct arena *arena = &overview->arena;
    struct sheet *sheet =
        sheet_new(arena, "The causes that most projects share", "", "Harm|Cause|Projects|Fix");
    sheet->is_wordy = true;
    if (overview->causes.count)
        qsort(overview->causes.items, overview->causes.count, sizeof(void *), compare_causes);
    FOR_EACH (cause, overview->causes)
        if (cause_at < CAUSES_SHOWN && cause->projects.count > 1)
            sheet_row(sheet, harm_titles[cause->harm], cause->title,
                      arena_format(arena, "%zu of %zu: %s", cause->projects.count,
                                   overview->rows.count,
                                   texts_in_brief(arena, cause->projects, ", ")),
                      cause->fix);
    return sheet;
}

void overview_write(FILE *out, const char *format, struct overview *overview)
{
    struct arena *arena = &overview->arena;
    size_t approved = decided_as(overview, APPROVE);
    struct leaflet leaflet = {.title =
                                  arena_format(arena, "%zu of %zu projects %s approved", approved,
                                               overview->rows.count, approved == 1 ? "is" : "are")};
    APPEND(
        arena, leaflet.sentences,
        arena_format(arena,
                     "Rejected: %zu. With too little evidence: %zu. The polic%s %s. Each row is "
                     "one stored run, judged again from its evidence, and `sandsieve report RUN` "
                     "has all its findings.",
                     decided_as(overview, REJECT), decided_as(overview, INSUFFICIENT),
                     overview->policies.count > 1 ? "ies differ from run to run:" : "y is",
                     text_or(texts_join(arena, overview->policies, ", "), "unknown")));
    struct sheet *projects = sheet_projects(overview);
    if (text_equal(format, "csv")) {
        write_csv_sheet(out, projects);
        return;
    }
    /* After a long table, nobody would find the causes. */
    struct sheet *causes = sheet_causes(overview);
    bool is_long = projects->rows.count > CAUSES_SHOWN;
    APPEND(arena, leaflet.sheets, is_long ? causes : projects);
    APPEND(arena, leaflet.sheets, is_long ? projects : causes);
    (text_equal(format, "html")       ? write_html_leaflet
     : text_equal(format, "markdown") ? write_markdown_leaflet
                                      : write_text_leaflet)(out, &leaflet);
}
