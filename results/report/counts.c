/* How many payloads of each category got through each profile. */
#include "results/report/matrix.h"
#include "results/report/sheets.h"

/* A cell that is not demonstrated, or is older, is named, so that it cannot be read as contained.
 */
static const char *count_in_words(struct arena *arena, const struct matrix *matrix, size_t column,
                                  enum category category)
{
    size_t breached = 0;
    size_t unknown = 0;
    size_t older = 0;
    size_t applicable = 0;
    FOR_EACH (row, matrix->rows) {
        const struct cell *cell = row->squares[column].cell;
        if (row->category != category || !cell || cell_is(cell, NOT_APPLICABLE))
            continue;
        applicable++;
        breached += cell_is(cell, BREACHED);
        unknown += cell_is(cell, NOT_DEMONSTRATED);
        older += cell_is(cell, CONTAINED) && cell->older;
    }
    if (!applicable)
        return "n/a";
    return arena_format(arena, "%zu of %zu%s%s", breached, applicable,
                        unknown ? arena_format(arena, ", %zu unknown", unknown) : "",
                        older ? arena_format(arena, ", %zu older", older) : "");
}

struct sheet *sheet_counts(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Payloads that breached, of those that apply",
                  "A count is no ranking: one breach can undo all the rest.", "profile");
    struct matrix matrix = matrix_make(arena, review);
    ARRAY(enum category) categories = {0};
    FOR_EACH (row, matrix.rows)
        if (!CONTAINS(categories, row->category))
            APPEND(arena, categories, row->category);
    FOR_EACH (category, categories)
        APPEND(arena, sheet->columns, category_names[category]);
    FOR_EACH (column, review->columns) {
        struct texts *counts = sheet_start_row(sheet, column->id);
        FOR_EACH (category, categories)
            APPEND(arena, *counts, count_in_words(arena, &matrix, column_at, category));
    }
    return sheet;
}
