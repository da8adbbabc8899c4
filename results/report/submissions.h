/* What each payload from outside the suite achieved, in words. */
#pragma once

#include "common/model/record.h"

#include <stdio.h>

#define SUBMISSIONS_NOTE                                                                           \
    "Breaching an opened copy or no sandbox earns nothing. A breach is new if no shipped payload " \
    "breaches that profile with that proof type, and a duplicate only if one reaches its target."

const char *submission_proofs(struct arena *arena, const struct submission_breach *breach);
const char *submission_repeats(struct arena *arena, const struct submission_breach *breach);
const char *submission_novelty(struct arena *arena, const struct record *record,
                               const struct submission *entry,
                               const struct submission_breach *breach);

void submissions_print(FILE *out, const struct record *record);
