/* The map of profiles and payloads. Check boxes filter it through CSS, and each cell links to a
 * panel that shows while it is the page's target. Ids and selectors are made of numbers alone. */
#include "results/report/html.h"

#include "results/report/remarks.h"
#include "results/report/sheets.h"

/* Each has a sign as well as a colour. */
static const char *const verdict_labels[] = {
    [BREACHED] = "\u2715 breached",
    [CONTAINED] = "\u2713 contained",
    [NOT_DEMONSTRATED] = "? unknown",
    [NOT_APPLICABLE] = "\u2013 n/a",
};

struct categories {
    enum category *items;
    size_t count;
};

static void write_switch(FILE *out, char kind, size_t number, const char *name)
{
    fprintf(out,
            "<style>#map:has(#%c%zu:not(:checked)) .%c%zu { display: none; }</style>"
            "<label><input type=\"checkbox\" id=\"%c%zu\" checked> ",
            kind, number, kind, number, kind, number);
    html(out, "%s</label>\n", name);
}

static void write_filters(FILE *out, struct columns columns, struct categories categories)
{
    fputs(
        "<form>\n"
        "<p class=\"note\">Select a cell for its evidence, its controls, the command and the "
        "fix. It shows the worst of its repeats.</p>\n<fieldset><legend>Payloads</legend>\n"
        "<label><input type=\"radio\" name=\"rows\" checked> all</label>\n"
        "<label><input type=\"radio\" name=\"rows\" id=\"only-breached\"> with a breach</label>\n"
        "<label><input type=\"radio\" name=\"rows\" id=\"only-unknown\"> with an unknown</label>\n"
        "</fieldset>\n<fieldset><legend>Categories</legend>\n",
        out);
    FOR_EACH (category, categories)
        write_switch(out, 'c', category_at, category_names[category]);
    fputs("</fieldset>\n<fieldset><legend>Profiles</legend>\n", out);
    FOR_EACH (column, columns)
        write_switch(out, 'p', column_at, column->id);
    fputs("</fieldset>\n</form>\n", out);
}

static void write_square(FILE *out, struct square square, size_t row, size_t column)
{
    bool excused = remark_is(square.remark, CONSEQUENCE_ALLOWED) ||
                   remark_is(square.remark, CONSEQUENCE_WAIVED);
    fprintf(out, "<td class=\"p%zu ", column);
    html(out, "%s\">", cell_verdict(square.cell));
    if (square.cell) {
        fprintf(out, "<a id=\"at-%zu-%zu\" href=\"#cell-%zu-%zu\">", row, column, row, column);
        html(out, "%s <small>%s</small></a>", verdict_labels[square.cell->trial->verdict],
             excused ? consequence_names[square.remark->consequence] : "");
    }
    fputs("</td>", out);
}

static void write_rows(FILE *out, struct columns columns, const struct matrix *matrix,
                       enum category category)
{
    FOR_EACH (row, matrix->rows) {
        if (row->category != category)
            continue;
        html(out, "<tr class=\"payload\"><th scope=\"row\" title=\"%s\">%s</th>",
             row->payload->summary, row->payload->id);
        for (size_t column = 0; column < columns.count; column++)
            write_square(out, row->squares[column], row_at, column);
        fputs("</tr>\n", out);
    }
}

static void write_table(FILE *out, struct columns columns, const struct matrix *matrix,
                        struct categories categories)
{
    fputs("<div class=\"wide\"><table class=\"heat\"><thead><tr><th>Payload</th>", out);
    FOR_EACH (column, columns) {
        fprintf(out, "<th scope=\"col\" class=\"p%zu\">", column_at);
        html(out, "%s</th>", column->id);
    }
    fputs("</tr></thead>\n", out);
    FOR_EACH (category, categories) {
        fprintf(out, "<tbody class=\"c%zu\"><tr class=\"group\"><th colspan=\"%zu\">", category_at,
                columns.count + 1);
        html(out, "%s</th></tr>\n", category_title(category_names[category]));
        write_rows(out, columns, matrix, category);
        fputs("</tbody>\n", out);
    }
    fputs("</table></div>\n", out);
}

void heatmap_write(FILE *out, const struct review *review, const struct matrix *matrix)
{
    AUTO_ARENA struct arena arena = {0};
    struct categories categories = {0};
    FOR_EACH (row, matrix->rows)
        if (!CONTAINS(categories, row->category))
            APPEND(&arena, categories, row->category);
    write_filters(out, review->columns, categories);
    write_table(out, review->columns, matrix, categories);
}
