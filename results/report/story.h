#pragma once

#include "common/support/positions.h"
#include "results/review.h"

#include <stdio.h>

/* Tells one trial of the record from start to end: what was planted, tried and observed, why that
 * gives its verdict, and how to close the gap. `evidence` is its batch's, or null if it never ran.
 */
void story_print(FILE *out, const struct review *review, const struct trial_result *trial,
                 const struct evidence *evidence);

#define ADVICE_TITLE "How to close the gap"
const char *story_advice(const struct trial_result *trial);

/* The story without its advice, for many trials of one record, whose controls are then indexed only
 * once. */
struct storyteller {
    const struct record *record;
    struct positions controls;
};

struct storyteller storyteller_make(struct arena *arena, const struct record *record);
void storyteller_print(FILE *out, const struct storyteller *teller,
                       const struct trial_result *trial, const struct evidence *evidence);
