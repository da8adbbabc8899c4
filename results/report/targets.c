#include "results/report/targets.h"

#include "common/model/target.h"
#include "common/support/terminal.h"
#include "results/report/html.h"
#include "results/report/printable.h"

enum { ACCESS_WIDTH = 9, KIND_WIDTH = 12 };

static const char *exposed_in_brief(struct arena *arena, const struct cell *cell)
{
    return texts_in_brief(arena, exposure_names(arena, cell->exposed), ", ");
}

static void print_in_brief(FILE *out, const char *profile, const struct cell *cell)
{
    AUTO_ARENA struct arena arena = {0};
    print_phrase(out, 2, "%s, %s: %s", profile, cell->payload, exposed_in_brief(&arena, cell));
    if (cell->uncovered.count)
        print_phrase(out, 4, "More may be open. Not covered: %s",
                     texts_in_brief(&arena, cell->uncovered, "; "));
}

void targets_print(FILE *out, const struct record *record)
{
    AUTO_ARENA struct arena arena = {0};
    struct columns columns = columns_make(&arena, record, NULL);
    size_t told = 0;
    FOR_EACH (column, columns) {
        FOR_EACH (cell, column->cells) {
            if (!cell->exposed.count)
                continue;
            if (!told++)
                print_heading(out, TARGETS_TITLE);
            print_in_brief(out, column->id, cell);
        }
    }
}

struct sheet *sheet_targets(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, TARGETS_TITLE, TARGETS_NOTE, "Profile|Payload|Targets|Not covered");
    FOR_EACH (column, review->columns)
        FOR_EACH (cell, column->cells)
            if (cell->exposed.count || cell->uncovered.count)
                sheet_row(sheet, column->id, cell->payload, exposed_in_brief(arena, cell),
                          texts_in_brief(arena, cell->uncovered, "; "));
    return sheet;
}

void targets_print_all(FILE *out, const struct finding *finding)
{
    AUTO_ARENA struct arena arena = {0};
    if (finding->exposed.count)
        print_heading(out, TARGETS_TITLE);
    FOR_EACH (exposure, finding->exposed) {
        fputs("  ", out);
        print_cell(out, PLAIN, ACCESS_WIDTH, access_names[exposure->access]);
        print_cell(out, DIM, KIND_WIDTH, target_kind_names[exposure->kind]);
        print_cell(out, PLAIN, 0, exposure_name(&arena, exposure));
        fputc('\n', out);
    }
    if (finding->uncovered.count)
        print_heading(out, "Not covered, so more may be open");
    FOR_EACH (gap, finding->uncovered)
        print_phrase(out, 2, "- %s", gap);
}

static void write_target(FILE *out, const struct exposure *exposure, const char *effect)
{
    AUTO_ARENA struct arena arena = {0};
    html(out, "<tr><td><code>%s</code></td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
         exposure_name(&arena, exposure), access_names[exposure->access],
         target_kind_names[exposure->kind], effect);
}

static void write_targets(FILE *out, struct square square)
{
    fputs("<table><thead><tr><th>Target</th><th>Access</th><th>Kind</th><th>Effect</th></tr>"
          "</thead><tbody>\n",
          out);
    if (square.remark && square.remark->targets.count)
        FOR_EACH (ruling, square.remark->targets)
            write_target(out, ruling->exposure, consequence_names[ruling->consequence]);
    else
        FOR_EACH (exposure, square.cell->exposed)
            write_target(out, exposure, "");
    fputs("</tbody></table>\n", out);
}

static void write_folded(FILE *out, const char *profile, struct square square)
{
    AUTO_ARENA struct arena arena = {0};
    const struct cell *cell = square.cell;
    html(out, "<details class=\"targets\"><summary><b>%s, %s</b> <code>%s</code>", profile,
         cell->payload, exposed_in_brief(&arena, cell));
    if (cell->uncovered.count)
        fputs(" <span class=\"mark insufficient\">not all covered</span>", out);
    fputs("</summary>\n", out);
    FOR_EACH (gap, cell->uncovered)
        html(out, "<p class=\"note\">Not covered: %s</p>\n", gap);
    if (cell->exposed.count)
        write_targets(out, square);
    fputs("</details>\n", out);
}

void targets_write_html(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct matrix matrix = matrix_make(&arena, review);
    size_t told = 0;
    FOR_EACH (column, review->columns) {
        FOR_EACH (cell, column->cells) {
            if (!cell->exposed.count && !cell->uncovered.count)
                continue;
            if (!told++)
                fputs("<h2>" TARGETS_TITLE "</h2>\n<p class=\"note\">A folder stands for all "
                      "beneath it, unless it is open only in part. Select a line for all its "
                      "targets.</p>\n",
                      out);
            write_folded(out, column->id, matrix_at(&matrix, column->id, cell->payload));
        }
    }
}
