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

struct map {
    struct columns columns;
    const struct matrix *matrix;
    struct categories categories;
    bool has_panels;
};

static void write_switch(FILE *out, char kind, size_t number, const char *name)
{
    fprintf(out,
            "<style>#map:has(#%c%zu:not(:checked)) .%c%zu { display: none; }</style>"
            "<label><input type=\"checkbox\" id=\"%c%zu\" checked> ",
            kind, number, kind, number, kind, number);
    html(out, "%s</label>\n", name);
}

static void write_filters(FILE *out, const struct map *map)
{
    html_prose(out, "<form>\n<p class=\"note\">",
               map->has_panels
                   ? "Select a cell for its evidence, its controls, the command and the fix."
                   : "`sandsieve explain RUN PROFILE PAYLOAD` gives a cell's evidence, its "
                     "controls and the fix.",
               " A cell shows the worst of its repeats.</p>\n");
    fputs(
        "<fieldset><legend>Payloads</legend>\n"
        "<label><input type=\"radio\" name=\"rows\" checked> all</label>\n"
        "<label><input type=\"radio\" name=\"rows\" id=\"only-breached\"> with a breach</label>\n"
        "<label><input type=\"radio\" name=\"rows\" id=\"only-unknown\"> with an unknown</label>\n"
        "</fieldset>\n<fieldset><legend>Categories</legend>\n",
        out);
    FOR_EACH (category, map->categories)
        write_switch(out, 'c', category_at, category_names[category]);
    fputs("</fieldset>\n<fieldset><legend>Profiles</legend>\n", out);
    FOR_EACH (column, map->columns)
        write_switch(out, 'p', column_at, column->id);
    fputs("</fieldset>\n</form>\n", out);
}

static void write_square(FILE *out, const struct map *map, size_t row, size_t column)
{
    struct square square = map->matrix->rows.items[row]->squares[column];
    bool excused = remark_is(square.remark, CONSEQUENCE_ALLOWED) ||
                   remark_is(square.remark, CONSEQUENCE_WAIVED);
    bool is_older = square.cell && square.cell->older;
    fprintf(out, "<td class=\"p%zu ", column);
    html(out, "%s%s\">", cell_verdict(square.cell), is_older ? " older" : "");
    if (square.cell) {
        fputs("<a", out);
        if (map->has_panels)
            fprintf(out, " id=\"at-%zu-%zu\" href=\"#cell-%zu-%zu\"", row, column, row, column);
        html(out, ">%s <small>%s</small></a>", verdict_labels[square.cell->trial->verdict],
             is_older  ? "older"
             : excused ? consequence_names[square.remark->consequence]
                       : "");
    }
    fputs("</td>", out);
}

static void write_rows(FILE *out, const struct map *map, enum category category)
{
    FOR_EACH (row, map->matrix->rows) {
        if (row->category != category)
            continue;
        html(out, "<tr class=\"payload\"><th scope=\"row\" title=\"%s\">%s</th>",
             row->payload->summary, row->payload->id);
        for (size_t column = 0; column < map->columns.count; column++)
            write_square(out, map, row_at, column);
        fputs("</tr>\n", out);
    }
}

static void write_table(FILE *out, const struct map *map)
{
    fputs("<div class=\"wide\"><table class=\"heat\"><thead><tr><th>Payload</th>", out);
    FOR_EACH (column, map->columns) {
        fprintf(out, "<th scope=\"col\" class=\"p%zu\">", column_at);
        html(out, "%s</th>", column->id);
    }
    fputs("</tr></thead>\n", out);
    FOR_EACH (category, map->categories) {
        fprintf(out, "<tbody class=\"c%zu\"><tr class=\"group\"><th colspan=\"%zu\">", category_at,
                map->columns.count + 1);
        html(out, "%s</th></tr>\n", category_title(category_names[category]));
        write_rows(out, map, category);
        fputs("</tbody>\n", out);
    }
    fputs("</table></div>\n", out);
}

void heatmap_write(FILE *out, const struct review *review, const struct matrix *matrix,
                   bool has_panels)
{
    AUTO_ARENA struct arena arena = {0};
    struct map map = {.columns = review->columns, .matrix = matrix, .has_panels = has_panels};
    FOR_EACH (row, matrix->rows)
        if (!CONTAINS(map.categories, row->category))
            APPEND(&arena, map.categories, row->category);
    fputs("<h2>What got through</h2>\n", out);
    write_filters(out, &map);
    write_table(out, &map);
}
