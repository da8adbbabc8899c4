/* One file with no script and nothing to fetch. */
#include "results/report/html.h"

#include "common/support/embedded.h"
#include "common/support/text.h"
#include "results/report/formats.h"
#include "results/report/printable.h"
#include "results/report/remarks.h"
#include "results/report/sheets.h"
#include "results/report/table.h"
#include "results/report/targets.h"

#include <string.h>

enum { LEADING_REMARKS = 3 };

/* Generated from report.css. */
extern const struct embedded_file embedded_styles[];

static void write_escaped(FILE *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "<>&\"'");
        fwrite(text, 1, plain, out);
        text += plain;
        if (*text)
            fprintf(out, "&#%d;", *text++);
    }
}

void html(FILE *out, const char *markup, ...)
{
    va_list args;
    va_start(args, markup);
    write_pattern(out, write_escaped, markup, args);
    va_end(args);
}

static void write_decision_mark(FILE *out, const char *decision)
{
    html(out, "<span class=\"mark %s\">%s</span>",
         text_equal(decision, decision_names[INSUFFICIENT]) ? "insufficient" : decision, decision);
}

static void write_cell(FILE *out, const char *column, const char *text)
{
    fputs("<td>", out);
    if (text_equal(column, "Decision"))
        write_decision_mark(out, text);
    else
        html(out, text_equal(column, "Command") ? "<code>%s</code>" : "%s", text);
    fputs("</td>", out);
}

static void write_sheet(FILE *out, const char *heading, const struct sheet *sheet)
{
    if (!sheet->rows.count)
        return;
    html(out, "<%s>%s</%s>\n", heading, sheet->title, heading);
    if (*sheet->note)
        html(out, "<p class=\"note\">%s</p>\n", sheet->note);
    fputs("<div class=\"wide\"><table class=\"sheet\"><thead><tr>", out);
    FOR_EACH (column, sheet->columns)
        html(out, "<th>%s</th>", column);
    fputs("</tr></thead><tbody>\n", out);
    FOR_EACH (row, sheet->rows) {
        fputs("<tr>", out);
        FOR_EACH (cell, *row)
            write_cell(out, sheet->columns.items[cell_at], cell);
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_card(FILE *out, const struct profile_decision *decision)
{
    AUTO_ARENA struct arena arena = {0};
    struct remark_groups groups = remarks_grouped(&arena, decision);
    html(out, "<article><h3>%s ", decision->profile);
    write_decision_mark(out, decision_names[decision->decision]);
    fputs("</h3><ul>\n", out);
    FOR_EACH (group, groups)
        if (group_at < LEADING_REMARKS)
            html(out, "<li><b>%s</b> <small>%s</small><br>%s <span class=\"note\">%s</span></li>\n",
                 subjects_in_brief(&arena, group), group->label, group->first->what,
                 group->first->fix);
    if (groups.count > LEADING_REMARKS)
        fprintf(out, "<li><a href=\"#findings\">%zu more</a></li>", groups.count - LEADING_REMARKS);
    fputs(groups.count ? "</ul></article>\n" : "<li>No findings.</li></ul></article>\n", out);
}

static void write_opening(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    const struct record *record = review->record;
    size_t passed = 0;
    FOR_EACH (control, record->controls)
        passed += control->passed;
    FOR_EACH (notice, review->notices)
        html(out, notice_at ? "<p class=\"note\">%s</p>\n" : "<p><b>%s</b></p>\n", notice);
    html(out, "<header><p class=\"note\">sandsieve report on the run of %s</p>\n<h1>Under %s: ",
         review->plan->created, review->policy->id);
    write_decision_mark(out, decision_names[review->decision]);
    html(out, "</h1>\n<p>%s</p>\n", review->policy->threat_model);
    fprintf(out, "<p class=\"note\">%zu of %zu controls passed. ", passed, record->controls.count);
    html(out, "%s</p></header>\n", scope_notice(record));
    for (enum group group = 0; group < GROUP_COUNT; group++)
        write_sheet(out, "h3", sheet_ranking(&arena, review, group));
    write_sheet(out, "h3", sheet_not_run(&arena, review));
    html(out, "<p class=\"note\">%s</p>\n<h2>What matters most</h2>\n<div class=\"cards\">\n",
         SCORE_NOTE);
    FOR_EACH (score, record->scores)
        if (score->group != GROUP_CALIBRATION)
            write_card(out, review->decisions.items[score_at]);
    fputs("</div>\n", out);
}

static void write_bar(FILE *out, double part, long long whole, const char *label)
{
    fprintf(out, "<td><span class=\"bar\"><span style=\"width:%.0f%%\"></span></span>",
            whole > 0 ? 100 * part / (double)whole : 0);
    html(out, "%s</td>", label);
}

static void write_comparison(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    const struct record *record = review->record;
    const struct sheet *points = sheet_categories(&arena, review);
    const struct sheet *work = sheet_work(&arena, review);
    long long slowest = 0;
    FOR_EACH (profile, record->profiles)
        if (profile->measured.start_ms.value > slowest)
            slowest = profile->measured.start_ms.value;
    html(out,
         "<h2>Side by side</h2>\n<p class=\"note\">%s</p>\n<div class=\"wide\"><table "
         "class=\"sheet bars\"><thead><tr>",
         work->note);
    FOR_EACH (column, points->columns)
        html(out, "<th>%s</th>", column);
    fputs("<th>Work checks</th><th>Start-up</th></tr></thead><tbody>\n", out);
    FOR_EACH (score, record->scores) {
        const char **labels = points->rows.items[score_at]->items;
        const char **costs = work->rows.items[score_at]->items;
        html(out, "<tr><td>%s</td>", score->profile->id);
        FOR_EACH (category, score->categories)
            write_bar(out, points_of(category->points.value), category->weight,
                      labels[category_at + 1]);
        html(out, "<td>%s</td>", costs[1]);
        write_bar(out, (double)record->profiles.items[score_at]->measured.start_ms.value, slowest,
                  costs[2]);
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_closing(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct sheets background = sheets_of_background(&arena, review);
    fputs("<div id=\"findings\"></div>\n", out);
    write_sheet(out, "h2", sheet_remarks(&arena, review));
    FOR_EACH (sheet, background)
        write_sheet(out, "h2", sheet);
}

int write_html(FILE *out, const struct review *review, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct matrix matrix = matrix_make(&arena, review);
    const struct panels *panels = panels_make(&arena, review, &matrix, err);
    if (!panels)
        return -1;
    fprintf(out,
            "<!DOCTYPE html>\n<!-- A report by sandsieve, complete in this one file. -->\n"
            "<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>sandsieve: %s</title>\n<style>\n%s</style></head><body>\n",
            decision_names[review->decision], embedded_styles[0].text);
    write_opening(out, review);
    targets_write_html(out, review);
    fputs("<section id=\"map\"><h2>What got through</h2>\n", out);
    heatmap_write(out, review, &matrix);
    if (panels_write(out, panels, err) < 0)
        return -1;
    fputs("</section>\n", out);
    write_comparison(out, review);
    write_closing(out, review);
    fputs("</body></html>\n", out);
    return 0;
}
