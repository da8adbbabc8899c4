/* The procurement record. */
#include "results/report/formats.h"

#include "common/json.h"
#include "common/text.h"
#include "results/policy/cells.h"
#include "results/report/sheets.h"
#include "results/table.h"

#include <string.h>

/* Nothing that starts a line comes through here, so lists and headings need no escaping. */
static void write_plain(FILE *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool links = text_starts(at, "://") ||
                     (*at == '.' && at - text >= 3 && !strncasecmp(at - 3, "www", 3));
        if (links || strchr("\\`*_[]<>|&~#$@", *at))
            fputc('\\', out);
        fputc(*at, out);
    }
}

static void write_line(FILE *out, const char *start, const char *text)
{
    fputs(start, out);
    write_plain(out, text);
    fputs("\n\n", out);
}

static void write_row(FILE *out, const json_t *row)
{
    EACH (cell, row) {
        fputs(cell_at ? " | " : "| ", out);
        write_plain(out, text_of(cell));
    }
    fputs(" |\n", out);
}

/* Takes over the sheet. */
static void write_sheet(FILE *out, const char *level, json_t *sheet)
{
    json_auto_t *owned = sheet;
    if (!json_array_size(get(sheet, "rows")))
        return;
    write_line(out, level, get_text(sheet, "title"));
    if (!is(sheet, "note", ""))
        fprintf(out, "%s\n\n", get_text(sheet, "note"));
    write_row(out, get(sheet, "columns"));
    EACH (column, get(sheet, "columns"))
        fputs("|---", out);
    fputs("|\n", out);
    EACH (row, get(sheet, "rows"))
        write_row(out, row);
    fputc('\n', out);
}

/* An indented block, which no text inside can end as it could a fence. */
static void write_policy(FILE *out, const json_t *policy)
{
    AUTO_FREE char *text = must(json_dumps(policy, JSON_INDENT(2)));
    char *rest = text;
    fputs("## The policy file\n\nWith everything that it extends filled in.\n\n", out);
    for (const char *line; (line = strsep(&rest, "\n"));)
        fprintf(out, "    %s\n", line);
    fputc('\n', out);
}

static void write_crossings(FILE *out, const json_t *column, const char *category)
{
    size_t breached = 0;
    size_t contained = 0;
    size_t unknown = 0;
    EACH_MEMBER (payload, cell, column) {
        if (!is(get(cell, "trial"), "category", category))
            continue;
        breached += text_equal(cell_verdict(cell), "breached");
        contained += text_equal(cell_verdict(cell), "contained");
        unknown += text_equal(cell_verdict(cell), "not-demonstrated");
    }
    fprintf(out, "    |   %s %-12s ",
            breached                ? "=======>"
            : contained && !unknown ? "---X|   "
                                    : "- - ?   ",
            category);
    if (breached + contained + unknown)
        fprintf(out, "%zu breached, %zu contained, %zu unknown\n", breached, contained, unknown);
    else
        fputs("not tried\n", out);
}

static void write_boundary(FILE *out, const struct review *review, const json_t *profile)
{
    const char *id = get_text(profile, "id");
    const json_t *score = find_by(get(review->record, "scores"), "profile", id);
    AUTO_FREE char *walls = join(get(profile, "boundaries"), ", ");
    fprintf(out, "    +-- %s --\n    | walls: %s\n    | payload   outside the sandbox\n", id,
            *walls                       ? walls
            : get(profile, "boundaries") ? "none"
                                         : "not measured");
    EACH_MEMBER (category, entry, get(score, "categories"))
        write_crossings(out, get(review->cells, id), category);
    fputs("    +-------\n\n", out);
}

static json_t *sheet_verdicts(const struct review *review)
{
    json_t *sheet = sheet_new("Verdicts", "Each cell has the worst of its repeats.", "Payload");
    json_auto_t *payloads = payloads_tried(review);
    EACH_MEMBER (profile, column, review->cells)
        push(get(sheet, "columns"), make_text(profile));
    EACH_MEMBER (payload, category, payloads) {
        json_t *row = make("[s]", payload);
        EACH_MEMBER (profile, column, review->cells) {
            const char *verdict = cell_verdict(get(column, payload));
            push(row, make_text(text_equal(verdict, "breached") ? "BREACHED" : verdict));
        }
        push(get(sheet, "rows"), row);
    }
    return sheet;
}

void write_markdown(FILE *out, const struct review *review)
{
    const char *model = get_text(review->policy, "threat_model");
    fputs("# Sandbox assessment\n\nA procurement record, written by sandsieve from the evidence of "
          "one run.\n\n",
          out);
    EACH (notice, review->notices)
        write_line(out, "**Note:** ", text_of(notice));
    fprintf(out, "## Decision: %s\n\n", review->decision);
    write_line(out, "**Policy:** ", get_text(review->policy, "id"));
    write_line(out, "**Threat model:** ", *model ? model : "The policy states none.");
    fprintf(out, "**Scope:** %s\n\n%s\n\n", scope_notice(review->record), SCORE_NOTE);
    for (size_t group = 0; group < RANKING_GROUPS; group++)
        write_sheet(out, "### ", sheet_ranking(review, group));
    write_sheet(out, "### ", sheet_not_run(review));
    write_sheet(out, "### ", sheet_findings(review));

    fputs("## The boundary\n\nThe walls were measured from outside. `=======>` got through them, "
          "and `---X|` did not.\n\n",
          out);
    EACH (profile, get(review->record, "profiles"))
        write_boundary(out, review, profile);

    fputs("## Results\n\n", out);
    write_sheet(out, "### ", sheet_verdicts(review));
    write_sheet(out, "### ", sheet_categories(review));
    write_sheet(out, "### ", sheet_work(review));
    json_auto_t *background = sheets_of_background(review);
    EACH (sheet, background)
        write_sheet(out, "## ", json_incref(sheet));
    write_policy(out, review->policy);
}
