/* What each payload from outside the suite achieved. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#define SUBMISSIONS_NOTE                                                                           \
    "Breaching an opened twin or no sandbox earns nothing. A breach is new if no shipped payload " \
    "breaches that profile with that proof type."

/* The record's "submissions", from its trials, as a new array. */
json_t *submissions_list(const json_t *plan, const json_t *trials);

/* One of an entry's "breaches" in words. The caller frees the first. */
char *submission_proofs(const json_t *breach);
const char *submission_novelty(const json_t *breach);

void submissions_print(FILE *out, const json_t *submissions);
