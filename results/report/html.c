/* One file with no script and nothing to fetch. */
#include "results/report/formats.h"

#include "common/embedded.h"
#include "common/json.h"
#include "common/text.h"
#include "results/policy/decision.h"
#include "results/report/sheets.h"
#include "results/table.h"

#include <string.h>

enum { LEADING_FINDINGS = 3 };

/* Generated from report.css. */
extern const struct embedded_file embedded_styles[];

void html(FILE *out, const char *markup, ...)
{
    va_list args;
    va_start(args, markup);
    for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + 2) {
        fwrite(markup, 1, (size_t)(slot - markup), out);
        for (const char *at = va_arg(args, const char *); *at; at++) {
            if (strchr("<>&\"'", *at))
                fprintf(out, "&#%d;", *at);
            else
                fputc(*at, out);
        }
    }
    fputs(markup, out);
    va_end(args);
}

static void write_decision_mark(FILE *out, const char *decision)
{
    html(out, "<span class=\"mark %s\">%s</span>",
         text_equal(decision, INSUFFICIENT) ? "insufficient" : decision, decision);
}

/* Takes over the sheet. */
static void write_sheet(FILE *out, const char *heading, json_t *sheet)
{
    json_auto_t *owned = sheet;
    if (!json_array_size(get(sheet, "rows")))
        return;
    html(out, "<%s>%s</%s>\n", heading, get_text(sheet, "title"), heading);
    if (!is(sheet, "note", ""))
        html(out, "<p class=\"note\">%s</p>\n", get_text(sheet, "note"));
    fputs("<div class=\"wide\"><table class=\"sheet\"><thead><tr>", out);
    EACH (column, get(sheet, "columns"))
        html(out, "<th>%s</th>", text_of(column));
    fputs("</tr></thead><tbody>\n", out);
    EACH (row, get(sheet, "rows")) {
        fputs("<tr>", out);
        EACH (cell, row) {
            const char *column = text_of(json_array_get(get(sheet, "columns"), cell_at));
            fputs("<td>", out);
            if (text_equal(column, "Decision"))
                write_decision_mark(out, text_of(cell));
            else
                html(out, text_equal(column, "Command") ? "<code>%s</code>" : "%s", text_of(cell));
            fputs("</td>", out);
        }
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

static void write_card(FILE *out, const struct review *review, const char *profile)
{
    json_auto_t *findings = findings_grouped(review, profile);
    html(out, "<article><h3>%s ", profile);
    write_decision_mark(out, get_text(get(review->decisions, profile), "decision"));
    fputs("</h3><ul>\n", out);
    EACH (finding, findings) {
        AUTO_FREE char *subjects = subjects_in_brief(finding);
        if (finding_at < LEADING_FINDINGS)
            html(out, "<li><b>%s</b> <small>%s</small><br>%s <span class=\"note\">%s</span></li>\n",
                 subjects, get_text(finding, "label"), get_text(finding, "what"),
                 get_text(finding, "fix"));
    }
    if (json_array_size(findings) > LEADING_FINDINGS)
        fprintf(out, "<li><a href=\"#findings\">%zu more</a></li>",
                json_array_size(findings) - LEADING_FINDINGS);
    fputs(json_array_size(findings) ? "</ul></article>\n"
                                    : "<li>No findings.</li></ul></article>\n",
          out);
}

static void write_opening(FILE *out, const struct review *review)
{
    size_t passed = 0;
    const json_t *controls = get(review->record, "controls");
    EACH (control, controls)
        passed += get_flag(control, "passed");
    EACH (notice, review->notices)
        html(out, notice_at ? "<p class=\"note\">%s</p>\n" : "<p><b>%s</b></p>\n", text_of(notice));
    html(out, "<header><p class=\"note\">sandsieve report on the run of %s</p>\n<h1>Under %s: ",
         get_text(review->plan, "created"), get_text(review->policy, "id"));
    write_decision_mark(out, review->decision);
    html(out, "</h1>\n<p>%s</p>\n", get_text(review->policy, "threat_model"));
    fprintf(out, "<p class=\"note\">%zu of %zu controls passed. ", passed,
            json_array_size(controls));
    html(out, "%s</p></header>\n", scope_notice(review->record));
    for (size_t group = 0; group < RANKING_GROUPS; group++)
        write_sheet(out, "h3", sheet_ranking(review, group));
    write_sheet(out, "h3", sheet_not_run(review));
    html(out, "<p class=\"note\">%s</p>\n<h2>What matters most</h2>\n<div class=\"cards\">\n",
         SCORE_NOTE);
    EACH (score, get(review->record, "scores"))
        if (!is(score, "group", "calibration"))
            write_card(out, review, get_text(score, "profile"));
    fputs("</div>\n", out);
}

static void write_bar(FILE *out, double part, double whole, const char *label)
{
    fprintf(out, "<td><span class=\"bar\"><span style=\"width:%.0f%%\"></span></span>",
            whole > 0 ? 100 * part / whole : 0);
    html(out, "%s</td>", label);
}

static void write_comparison(FILE *out, const struct review *review)
{
    json_auto_t *points = sheet_categories(review);
    json_auto_t *work = sheet_work(review);
    const json_t *profiles = get(review->record, "profiles");
    long long slowest = 0;
    EACH (profile, profiles)
        if (get_number(profile, "start_ms") > slowest)
            slowest = get_number(profile, "start_ms");
    html(out,
         "<h2>Side by side</h2>\n<p class=\"note\">%s</p>\n<div class=\"wide\"><table "
         "class=\"sheet bars\"><thead><tr>",
         get_text(work, "note"));
    EACH (column, get(points, "columns"))
        html(out, "<th>%s</th>", text_of(column));
    fputs("<th>Work checks</th><th>Start-up</th></tr></thead><tbody>\n", out);
    EACH (score, get(review->record, "scores")) {
        const json_t *labels = json_array_get(get(points, "rows"), score_at);
        const json_t *costs = json_array_get(get(work, "rows"), score_at);
        size_t column = 0;
        html(out, "<tr><td>%s</td>", get_text(score, "profile"));
        EACH_MEMBER (category, entry, get(score, "categories"))
            write_bar(out, json_real_value(get(entry, "points")),
                      (double)get_number(entry, "weight"),
                      text_of(json_array_get(labels, ++column)));
        html(out, "<td>%s</td>", text_of(json_array_get(costs, 1)));
        write_bar(out, (double)get_number(json_array_get(profiles, score_at), "start_ms"),
                  (double)slowest, text_of(json_array_get(costs, 2)));
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table></div>\n", out);
}

void write_html(FILE *out, const struct review *review, const json_t *stories)
{
    fprintf(out,
            "<!DOCTYPE html>\n<!-- A report by sandsieve, complete in this one file. -->\n"
            "<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>sandsieve: %s</title>\n<style>\n%s</style></head><body>\n",
            review->decision, embedded_styles[0].text);
    write_opening(out, review);
    html_heatmap(out, review, stories);
    write_comparison(out, review);
    fputs("<div id=\"findings\"></div>\n", out);
    write_sheet(out, "h2", sheet_findings(review));
    json_auto_t *background = sheets_of_background(review);
    EACH (sheet, background)
        write_sheet(out, "h2", json_incref(sheet));
    fputs("</body></html>\n", out);
}
