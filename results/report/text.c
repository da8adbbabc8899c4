#include "results/report/formats.h"

#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/report/findings.h"
#include "results/report/printable.h"
#include "results/report/remarks.h"
#include "results/report/setups.h"
#include "results/report/sheets.h"
#include "results/report/summary.h"
#include "results/report/table.h"

#include <string.h>

enum { GAP = 2 };

static const enum style decision_styles[] = {
    [INSUFFICIENT] = YELLOW, [APPROVE] = GREEN, [REJECT] = RED};

static enum style cell_style(const char *text)
{
    int decision = name_position(decision_names, text);
    return decision < 0 ? PLAIN : decision_styles[decision];
}

/* The last column is not padded. */
static void widen(struct arena *arena, int *widths, struct texts row)
{
    FOR_EACH (cell, row) {
        int width = (int)strlen(printable(arena, cell)) + GAP;
        if (cell_at + 1 < row.count && width > widths[cell_at])
            widths[cell_at] = width;
    }
}

static void print_row(FILE *out, const int *widths, struct texts row, bool is_header)
{
    fputs("  ", out);
    FOR_EACH (cell, row)
        print_cell(out, is_header ? DIM : cell_style(cell), widths[cell_at], cell);
    fputc('\n', out);
}

static void print_as_lists(FILE *out, const struct sheet *sheet)
{
    FOR_EACH (row, sheet->rows)
        FOR_EACH (cell, *row)
            if (cell_at)
                print_phrase(out, 4, "%s: %s", sheet->columns.items[cell_at], cell);
            else
                print_phrase(out, 2, "%s", cell);
}

static void print_as_table(FILE *out, const struct sheet *sheet)
{
    AUTO_ARENA struct arena arena = {0};
    int *widths = arena_alloc(&arena, sheet->columns.count * sizeof *widths);
    widen(&arena, widths, sheet->columns);
    FOR_EACH (row, sheet->rows)
        widen(&arena, widths, *row);
    print_row(out, widths, sheet->columns, true);
    FOR_EACH (row, sheet->rows)
        print_row(out, widths, *row, false);
}

static void print_sheet(FILE *out, const struct sheet *sheet)
{
    if (!sheet->rows.count)
        return;
    print_heading(out, sheet->title);
    (sheet->is_wordy ? print_as_lists : print_as_table)(out, sheet);
}

static void print_notices(FILE *out, struct texts notices)
{
    FOR_EACH (notice, notices)
        print_phrase(out, notice_at ? 2 : 0, "%s", notice);
    if (notices.count)
        fputc('\n', out);
}

static void print_remarks(FILE *out, const struct column *column,
                          const struct profile_decision *decision)
{
    AUTO_ARENA struct arena arena = {0};
    struct remark_groups groups = remarks_grouped(&arena, column, decision);
    print_heading(out,
                  phrase(&arena, "%s: %s", decision->profile, decision_names[decision->decision]));
    if (decision->decision == APPROVE)
        print_phrase(out, 2, "Work: %s.", work_in_brief(&arena, column->profile));
    FOR_EACH (group, groups) {
        print_phrase(out, 2, "%s, %s: %s", group->label, subjects_in_brief(&arena, group),
                     group->first->what);
        bool is_last = group_at + 1 == groups.count;
        const struct remark *next = groups.items[is_last ? group_at : group_at + 1]->first;
        if (remark_blocks(group->first) &&
            (is_last || !remark_blocks(next) || !text_equal(next->fix, group->first->fix)))
            print_phrase(out, 4, "Fix: %s", group->first->fix);
    }
}

static void print_decisions(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    FOR_EACH (decision, review->decisions)
        print_remarks(out, review->columns.items[decision_at], decision);
    for (enum group group = 0; group < GROUP_COUNT; group++)
        print_sheet(out, sheet_ranking(&arena, review, group));
    struct sheets choices = sheets_of_choices(&arena, review);
    FOR_EACH (sheet, choices)
        print_sheet(out, sheet);
    fputc('\n', out);
    if (!plan_is_scan(review->plan))
        print_phrase(out, 0, SCORE_NOTE);
    if (review->declarations)
        FOR_EACH (candidate, review->declarations->not_run)
            print_phrase(out, 0, "Not run: %s. %s", candidate->name, candidate->reason);
}

void write_decision(FILE *out, const struct review *review)
{
    print_notices(out, review->notices);
    print_phrase(out, 0, "Policy %s. %s", review->policy->id, review->policy->summary);
    setups_print(out, review->record);
    print_decisions(out, review);
    print_phrase(out, 0, "%s", scope_notice(review->record));
    findings_print_decision(out, review);
}

void write_verdicts(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    print_notices(out, review->notices);
    table_print(out, review->record);
    print_sheet(out, sheet_versions(&arena, review));
    setups_print(out, review->record);
}

void write_text(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    write_verdicts(out, review);
    if (!plan_is_scan(review->plan))
        print_sheet(out, sheet_categories(&arena, review));
    print_decisions(out, review);
    findings_print_decision(out, review);
}

void write_text_leaflet(FILE *out, const struct leaflet *leaflet)
{
    print_phrase(out, 0, "This is a report by sandsieve on several runs, which have the evidence.");
    print_heading(out, leaflet->title);
    FOR_EACH (sentence, leaflet->sentences)
        print_phrase(out, 2, "%s", sentence);
    FOR_EACH (sheet, leaflet->sheets)
        print_sheet(out, sheet);
}
