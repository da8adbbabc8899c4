/* The procurement record, and the table of counts. */
#include "results/report/formats.h"

#include "common/formats/formats.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/report/harms.h"
#include "results/report/matrix.h"
#include "results/report/printable.h"
#include "results/report/sheets.h"
#include "results/report/summary.h"
#include "results/report/table.h"
#include "results/report/targets.h"

#include <string.h>

/* Nothing that starts a line comes through here, so lists and headings need no escaping. */
static void write_plain(FILE *out, const char *plain)
{
    AUTO_ARENA struct arena arena = {0};
    const char *text = printable(&arena, plain);
    for (const char *at = text; *at; at++) {
        bool links = text_starts(at, "://") ||
                     (*at == '.' && at - text >= 3 && !strncasecmp(at - 3, "www", 3));
        if (links || strchr("\\`*_[]<>|&~#$@", *at))
            fputc('\\', out);
        fputc(*at, out);
    }
}

/* Code that could end a table's cell, or run into the span before it, is written as plain text. */
static void write_prose(FILE *out, const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts parts = prose_parts(&arena, text);
    FOR_EACH (part, parts) {
        if (part_at % 2 && *part && !strpbrk(part, "|\\") &&
            (part_at == 1 || *parts.items[part_at - 1]))
            fprintf(out, "`%s`", part);
        else
            write_plain(out, part);
    }
}

static void write_line(FILE *out, const char *start, const char *text)
{
    fputs(start, out);
    write_plain(out, text);
    fputs("\n\n", out);
}

static void write_row(FILE *out, const struct sheet *sheet, struct texts row)
{
    FOR_EACH (cell, row) {
        fputs(cell_at ? " | " : "| ", out);
        (column_is_prose(sheet->columns.items[cell_at]) ? write_prose : write_plain)(out, cell);
    }
    fputs(" |\n", out);
}

static void write_sheet(FILE *out, const char *level, const struct sheet *sheet)
{
    if (!sheet->rows.count)
        return;
    write_line(out, level, sheet->title);
    if (*sheet->note)
        fprintf(out, "%s\n\n", sheet->note);
    write_row(out, sheet, sheet->columns);
    FOR_EACH (column, sheet->columns)
        fputs("|---", out);
    fputs("|\n", out);
    FOR_EACH (row, sheet->rows)
        write_row(out, sheet, *row);
    fputc('\n', out);
}

/* A new copy whose keys and strings are printable. */
static json_t *printable_value(struct arena *arena, json_t *value)
{
    if (json_is_string(value))
        return make_text(printable(arena, text_of(value)));
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    EACH (item, value)
        push(copy, printable_value(arena, item));
    EACH_MEMBER (key, member, value)
        set_member(copy, printable(arena, key), printable_value(arena, member));
    return copy;
}

/* An indented block, which no text inside can end as it could a fence. */
static void write_policy(FILE *out, const struct policy *policy)
{
    AUTO_ARENA struct arena arena = {0};
    json_auto_t *file = printable_value(&arena, verbatim_value(policy->stored));
    AUTO_FREE char *text = must(json_dumps(file, JSON_INDENT(2)));
    char *rest = text;
    fputs("## The policy file\n\nWith everything that it extends filled in.\n\n", out);
    for (const char *line; (line = strsep(&rest, "\n"));)
        fprintf(out, "    %s\n", line);
    fputc('\n', out);
}

static void write_boundary(FILE *out, const struct column *column,
                           const struct profile_decision *decision)
{
    AUTO_ARENA struct arena arena = {0};
    fputs(phrase(&arena, "    +-- %s --\n    | walls: %s\n    | payload   outside the sandbox\n",
                 column->id, boundaries_in_words(&arena, column->profile)),
          out);
    for (enum harm_kind harm = 0; harm < HARM_COUNT; harm++) {
        struct crossings crossings = crossings_of(column, decision, harm);
        fprintf(out, "    |   %s %-18s %s\n",
                crossings.breached                 ? "=======>"
                : crossings_are_stopped(crossings) ? "---X|   "
                                                   : "- - ?   ",
                harm_titles[harm], crossings_in_words(&arena, crossings));
    }
    fputs("    +-------\n\n", out);
}

static struct sheet *sheet_verdicts(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Verdicts", "Each cell has the worst of its repeats.", "Payload");
    struct matrix matrix = matrix_make(arena, review);
    FOR_EACH (column, review->columns)
        APPEND(arena, sheet->columns, column->id);
    FOR_EACH (row, matrix.rows) {
        struct texts *verdicts = sheet_start_row(sheet, row->payload->id);
        for (size_t column = 0; column < review->columns.count; column++) {
            const struct cell *cell = row->squares[column].cell;
            APPEND(arena, *verdicts,
                   !cell_is(cell, BREACHED) ? cell_in_words(arena, cell)
                   : cell->older            ? "BREACHED (older)"
                                            : "BREACHED");
        }
    }
    return sheet;
}

static void write_notices(FILE *out, const struct review *review)
{
    FOR_EACH (notice, review->notices) {
        fputs("**Note:** ", out);
        write_prose(out, notice);
        fputs("\n\n", out);
    }
}

static void write_sentences(FILE *out, struct texts sentences)
{
    FOR_EACH (sentence, sentences) {
        write_prose(out, sentence);
        fputs("\n\n", out);
    }
}

static void write_opening(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    bool is_scan = plan_is_scan(review->plan);
    if (is_scan)
        write_line(out, "# ", project_in_words(&arena, review));
    else
        fputs("# Sandbox assessment\n\nA procurement record, written by sandsieve from the "
              "evidence of "
              "one run.\n\n",
              out);
    write_notices(out, review);
    fprintf(out, "## Decision: %s\n\n",
            sole_candidate(review) || is_scan ? decision_names[review->decision]
                                              : summary_count(&arena, review));
    write_sentences(out, summary_sentences(&arena, review));
    struct sheets choices = sheets_of_choices(&arena, review);
    FOR_EACH (sheet, choices)
        write_sheet(out, "### ", sheet);
    if (is_scan)
        write_sheet(out, "### ", sheet_openings(&arena, review));
    FOR_EACH (column, review->columns)
        FOR_EACH (caution, cautions_of(column))
            write_line(out, "**Note:** ", caution);
    write_sheet(out, "### ", sheet_setups(&arena, review));
    write_sheet(out, "### ", sheet_submissions(&arena, review));
    write_sheet(out, "### ", sheet_versions(&arena, review));
    write_line(out, "**Threat model:** ",
               text_or(review->policy->threat_model, "The policy states none."));
    fprintf(out, "**Scope:** %s\n\n%s\n\n", scope_notice(review->record),
            is_scan ? "" : SCORE_NOTE);
    for (enum group group = 0; group < GROUP_COUNT; group++)
        write_sheet(out, "### ", sheet_ranking(&arena, review, group));
    write_sheet(out, "### ", sheet_not_run(&arena, review));
    if (!is_scan)
        write_sheet(out, "### ", sheet_openings(&arena, review));
}

void write_markdown(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    write_opening(out, review);

    fputs("## The boundary\n\nThe walls were measured from outside. `=======>` got through them, "
          "and `---X|` did not.\n\n",
          out);
    FOR_EACH (column, review->columns)
        write_boundary(out, column, review->decisions.items[column_at]);

    fputs("## Results\n\n", out);
    write_sheet(out, "### ", sheet_remarks(&arena, review));
    write_sheet(out, "### ", sheet_verdicts(&arena, review));
    write_sheet(out, "### ", sheet_targets(&arena, review));
    if (!plan_is_scan(review->plan))
        write_sheet(out, "### ", sheet_categories(&arena, review));
    write_sheet(out, "### ", sheet_work(&arena, review));
    struct sheets background = sheets_of_background(&arena, review);
    FOR_EACH (sheet, background)
        write_sheet(out, "## ", sheet);
    write_sheet(out, "## ", sheet_words(&arena));
    write_policy(out, review->policy);
}

void write_counts(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    write_sheet(out, "### ", sheet_counts(&arena, review));
    write_sheet(out, "### ", sheet_setups(&arena, review));
    write_notices(out, review);
}

void write_markdown_leaflet(FILE *out, const struct leaflet *leaflet)
{
    fputs("# Sandboxes by project\n\nWritten by sandsieve from the evidence of several runs.\n\n",
          out);
    write_line(out, "## ", leaflet->title);
    write_sentences(out, leaflet->sentences);
    FOR_EACH (sheet, leaflet->sheets)
        write_sheet(out, "## ", sheet);
}
