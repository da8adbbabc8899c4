#pragma once

#include "checkers/evidence.h"

/* Tells one trial of the record from start to end: what was planted, tried and observed, why that
 * gives its verdict, and how to close the gap. `evidence` is its batch's, or null if it never ran.
 */
void story_print(FILE *out, const json_t *plan, const json_t *record, const json_t *trial,
                 const struct evidence *evidence);
