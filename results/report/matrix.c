#include "results/report/matrix.h"

static struct square *square_at(const struct matrix *matrix, size_t column, const char *payload)
{
    size_t row = positions_find(matrix->payloads, payload);
    return row == NO_POSITION || column == NO_POSITION ? NULL
                                                       : &matrix->rows.items[row]->squares[column];
}

static void fill_column(struct matrix *matrix, const struct review *review, size_t column)
{
    FOR_EACH (cell, review->columns.items[column]->cells) {
        struct square *square = square_at(matrix, column, cell->payload);
        if (square)
            square->cell = cell;
    }
    FOR_EACH (remark, review->decisions.items[column]->remarks) {
        struct square *square = square_at(matrix, column, remark->subject);
        if (square && !square->remark)
            square->remark = remark;
    }
}

struct matrix matrix_make(struct arena *arena, const struct review *review)
{
    struct matrix matrix = {0};
    FOR_EACH (trial, review->record->trials) {
        if (positions_add(arena, &matrix.payloads, trial->payload->id, matrix.rows.count) <
            matrix.rows.count)
            continue;
        struct square *squares = arena_alloc(arena, review->columns.count * sizeof *squares);
        APPEND(arena, matrix.rows,
               ARENA_NEW(arena, (struct matrix_row){trial->payload, trial->category, squares}));
    }
    FOR_EACH (column, review->columns) {
        positions_add(arena, &matrix.profiles, column->id, column_at);
        fill_column(&matrix, review, column_at);
    }
    return matrix;
}

struct square matrix_at(const struct matrix *matrix, const char *profile, const char *payload)
{
    const struct square *square =
        square_at(matrix, positions_find(matrix->profiles, profile), payload);
    return square ? *square : (struct square){0};
}
