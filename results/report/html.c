/* One file with no script and nothing to fetch. */
#include "results/report/html.h"

#include "common/support/embedded.h"
#include "common/support/text.h"
#include "results/report/formats.h"
#include "results/report/printable.h"
#include "results/report/sheets.h"
#include "results/report/summary.h"
#include "results/report/table.h"
#include "results/report/targets.h"

#include <string.h>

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

void html_prose(FILE *out, const char *before, const char *text, const char *after)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts parts = prose_parts(&arena, text);
    fputs(before, out);
    FOR_EACH (part, parts)
        html(out, part_at % 2 ? "<code>%s</code>" : "%s", part);
    fputs(after, out);
}

void html_decision(FILE *out, const char *decision)
{
    html(out, "<span class=\"mark %s\">%s</span>",
         text_equal(decision, decision_names[INSUFFICIENT]) ? "insufficient" : decision, decision);
}

static void write_cell(FILE *out, const char *column, const char *text, bool is_labelled)
{
    html(out, is_labelled ? "<td data-column=\"%s\">" : "<td>", column);
    if (text_equal(column, "Decision"))
        html_decision(out, text);
    else if (column_is_prose(column))
        html_prose(out, "", text, "");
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
        html_prose(out, "<p class=\"note\">", sheet->note, "</p>\n");
    html(out, "<div class=\"wide\"><table class=\"sheet%s\"><thead><tr>",
         sheet->is_wordy ? " wordy" : "");
    FOR_EACH (column, sheet->columns)
        html(out, "<th>%s</th>", column);
    fputs("</tr></thead><tbody>\n", out);
    FOR_EACH (row, sheet->rows) {
        fputs("<tr>", out);
        FOR_EACH (cell, *row)
            write_cell(out, sheet->columns.items[cell_at], cell, sheet->is_wordy && cell_at);
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_header(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    const struct profile_decision *sole = sole_candidate(review);
    struct texts sentences = summary_sentences(&arena, review);
    FOR_EACH (notice, review->notices)
        html_prose(out, notice_at ? "<p class=\"note\">" : "<p class=\"notice\">", notice,
                   "</p>\n");
    fputs("<header><p class=\"note\">sandsieve report</p>\n", out);
    bool is_scan = plan_is_scan(review->plan);
    html(out, "<h1>%s ",
         is_scan ? project_in_words(&arena, review)
         : sole  ? sole->profile
                 : summary_count(&arena, review));
    if (sole || is_scan)
        html_decision(out, decision_names[is_scan ? review->decision : sole->decision]);
    fputs("</h1>\n", out);
    FOR_EACH (sentence, sentences)
        html_prose(out, "<p>", sentence, "</p>\n");
    fputs("</header>\n", out);
}

static void write_opening(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    bool is_scan = plan_is_scan(review->plan);
    write_header(out, review);
    if (is_scan)
        cards_write(out, review);
    struct sheets choices = sheets_of_choices(&arena, review);
    FOR_EACH (sheet, choices)
        write_sheet(out, "h2", sheet);
    write_sheet(out, "h2", sheet_setups(&arena, review));
    write_sheet(out, "h2", sheet_submissions(&arena, review));
    write_sheet(out, "h2", sheet_versions(&arena, review));
    for (enum group group = 0; group < GROUP_COUNT; group++)
        write_sheet(out, "h3", sheet_ranking(&arena, review, group));
    write_sheet(out, "h3", sheet_not_run(&arena, review));
    if (text_or(review->policy->threat_model, NULL))
        html(out, "<p class=\"note\">What the policy assumes: %s</p>\n",
             review->policy->threat_model);
    html_prose(out, "<p class=\"note\">", scope_notice(review->record), "</p>\n");
    html(out,
         "<p class=\"note\">%s <a href=\"#words\">The words are explained</a> at the end.</p>\n",
         is_scan ? "" : SCORE_NOTE);
    if (!is_scan)
        cards_write(out, review);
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
         "<h2>Points, work and start-up</h2>\n<p class=\"note\">%s</p>\n<div class=\"wide\"><table "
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

static const char *title_of(struct arena *arena, const struct review *review)
{
    return sole_candidate(review) ? decision_names[review->decision] : summary_count(arena, review);
}

static void write_head(FILE *out, const char *title, const char *comment)
{
    fprintf(out,
            "<!DOCTYPE html>\n<!-- %s -->\n"
            "<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>sandsieve: %s</title>\n<style>\n%s</style></head><body>\n",
            comment, title, embedded_styles[0].text);
}

static void write_closing(FILE *out, struct sheets background)
{
    AUTO_ARENA struct arena arena = {0};
    FOR_EACH (sheet, background)
        write_sheet(out, "h2", sheet);
    fputs("<div id=\"words\"></div>\n", out);
    write_sheet(out, "h2", sheet_words(&arena));
    fputs("</body></html>\n", out);
}

int write_html(FILE *out, const struct review *review, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct matrix matrix = matrix_make(&arena, review);
    const struct panels *panels = panels_make(&arena, review, &matrix, err);
    if (!panels)
        return -1;
    write_head(out, title_of(&arena, review), "A report by sandsieve, complete in this one file.");
    write_opening(out, review);
    targets_write_html(out, review);
    fputs("<section id=\"map\">", out);
    heatmap_write(out, review, &matrix, true);
    if (panels_write(out, panels, err) < 0)
        return -1;
    fputs("</section>\n", out);
    if (plan_is_scan(review->plan))
        write_sheet(out, "h2", sheet_work(&arena, review));
    else
        write_comparison(out, review);
    write_sheet(out, "h2", sheet_remarks(&arena, review));
    write_closing(out, sheets_of_background(&arena, review));
    return 0;
}

void write_page(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct matrix matrix = matrix_make(&arena, review);
    write_head(out, title_of(&arena, review),
               "A page of results by sandsieve. The evidence is in the run.");
    write_opening(out, review);
    fputs("<section id=\"map\">", out);
    heatmap_write(out, review, &matrix, false);
    fputs("</section>\n", out);
    write_comparison(out, review);
    write_closing(out, sheets_of_method(&arena, review));
}

void write_html_leaflet(FILE *out, const struct leaflet *leaflet)
{
    write_head(out, leaflet->title,
               "A report by sandsieve on several runs, which have the evidence.");
    html(out, "<header><p class=\"note\">sandsieve report</p>\n<h1>%s</h1>\n", leaflet->title);
    FOR_EACH (sentence, leaflet->sentences)
        html_prose(out, "<p>", sentence, "</p>\n");
    fputs("</header>\n", out);
    FOR_EACH (sheet, leaflet->sheets)
        write_sheet(out, "h2", sheet);
    fputs("</body></html>\n", out);
}
