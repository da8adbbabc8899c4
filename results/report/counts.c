/* How many payloads got through each profile, by category. */
#include "results/report/matrix.h"
#include "results/report/sheets.h"

struct verdict_counts {
    size_t applicable, breached, unknown, older;
};

static void counts_add(struct verdict_counts *counts, enum verdict verdict, bool is_older)
{
    counts->applicable += verdict != NOT_APPLICABLE;
    counts->breached += verdict == BREACHED;
    counts->unknown += verdict == NOT_DEMONSTRATED;
    counts->older += verdict == CONTAINED && is_older;
}

/* What is unknown or older is named too, so that it cannot be read as contained. */
static const char *counts_in_words(struct arena *arena, struct verdict_counts counts)
{
    if (!counts.applicable)
        return "n/a";
    return arena_format(arena, "%zu of %zu%s%s", counts.breached, counts.applicable,
                        counts.unknown ? arena_format(arena, ", %zu unknown", counts.unknown) : "",
                        counts.older ? arena_format(arena, ", %zu older", counts.older) : "");
}

static struct verdict_counts counts_of(const struct matrix *matrix, size_t column,
                                       enum category category)
{
    struct verdict_counts counts = {0};
    FOR_EACH (row, matrix->rows) {
        const struct cell *cell = row->squares[column].cell;
        if (row->category == category && cell)
            counts_add(&counts, cell->trial->verdict, cell->older != NULL);
    }
    return counts;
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
            APPEND(arena, *counts, counts_in_words(arena, counts_of(&matrix, column_at, category)));
    }
    return sheet;
}
