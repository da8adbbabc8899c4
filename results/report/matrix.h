/* A review's cells with a row for each payload that was tried, and what the policy says of each. */
#pragma once

#include "common/support/positions.h"
#include "results/review.h"

/* Either may be null. */
struct square {
    const struct cell *cell;
    const struct remark *remark;
};

struct matrix_row {
    const struct manifest *payload;
    enum category category;
    struct square *squares; /* one for each of the review's columns */
};

struct matrix {
    ARRAY(struct matrix_row *) rows;
    struct positions payloads, profiles;
};

struct matrix matrix_make(struct arena *arena, const struct review *review);
/* An empty square if the matrix has no such profile or payload. */
struct square matrix_at(const struct matrix *matrix, const char *profile, const char *payload);
