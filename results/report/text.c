#include "results/report/formats.h"

#include "common/json.h"
#include "common/text.h"
#include "results/notices.h"
#include "results/policy/decision.h"
#include "results/report/sheets.h"
#include "results/table.h"

static enum style decision_style(const char *text)
{
    return text_equal(text, APPROVE)        ? GREEN
           : text_equal(text, REJECT)       ? RED
           : text_equal(text, INSUFFICIENT) ? YELLOW
                                            : PLAIN;
}

static int column_width(const json_t *sheet, size_t column)
{
    size_t width = json_string_length(json_array_get(get(sheet, "columns"), column));
    EACH (row, get(sheet, "rows"))
        if (json_string_length(json_array_get(row, column)) > width)
            width = json_string_length(json_array_get(row, column));
    return (int)width + 2;
}

static void print_row(FILE *out, const json_t *sheet, const json_t *row)
{
    fputs("  ", out);
    EACH (cell, row)
        print_cell(out, row == get(sheet, "columns") ? DIM : decision_style(text_of(cell)),
                   cell_at + 1 < json_array_size(row) ? column_width(sheet, cell_at) : 0,
                   text_of(cell));
    fputc('\n', out);
}

/* Takes over the sheet. */
static void print_sheet(FILE *out, json_t *sheet)
{
    json_auto_t *owned = sheet;
    if (!json_array_size(get(sheet, "rows")))
        return;
    print_heading(out, get_text(sheet, "title"));
    print_row(out, sheet, get(sheet, "columns"));
    EACH (row, get(sheet, "rows"))
        print_row(out, sheet, row);
}

static void print_findings(FILE *out, const struct review *review, const char *profile)
{
    json_auto_t *findings = findings_grouped(review, profile);
    AUTO_FREE char *title =
        text_format("%s: %s", profile, get_text(get(review->decisions, profile), "decision"));
    print_heading(out, title);
    EACH (finding, findings) {
        AUTO_FREE char *subjects = subjects_in_brief(finding);
        print_wrapped(out, 2, "%s, %s: %s", get_text(finding, "label"), subjects,
                      get_text(finding, "what"));
        if (finding_blocks(finding))
            print_wrapped(out, 4, "Fix: %s", get_text(finding, "fix"));
    }
}

static void print_decisions(FILE *out, const struct review *review)
{
    EACH_MEMBER (profile, decision, review->decisions)
        print_findings(out, review, profile);
    for (size_t group = 0; group < RANKING_GROUPS; group++)
        print_sheet(out, sheet_ranking(review, group));
    fputc('\n', out);
    print_wrapped(out, 0, SCORE_NOTE);
    EACH (entry, get(review->declarations, "not_run"))
        print_wrapped(out, 0, "Not run: %s. %s", get_text(entry, "name"),
                      get_text(entry, "reason"));
}

static void print_conclusion(FILE *out, const struct review *review)
{
    fprintf(out, "\nDecision under %s: ", get_text(review->policy, "id"));
    print_cell(out, decision_style(review->decision), 0, review->decision);
    fputc('\n', out);
}

void write_decision(FILE *out, const struct review *review)
{
    notices_print(out, review->notices);
    print_wrapped(out, 0, "Policy %s. %s", get_text(review->policy, "id"),
                  get_text(review->policy, "summary"));
    print_decisions(out, review);
    print_wrapped(out, 0, "%s", scope_notice(review->record));
    print_conclusion(out, review);
}

void write_verdicts(FILE *out, const struct review *review)
{
    notices_print(out, review->notices);
    table_print(out, review->record);
}

void write_text(FILE *out, const struct review *review)
{
    write_verdicts(out, review);
    print_sheet(out, sheet_categories(review));
    print_decisions(out, review);
    print_conclusion(out, review);
}
