/* What a record's controls showed, as text for a terminal. */
#pragma once

#include "common/model/record.h"

#include <stdio.h>

/* How many of each kind passed, and then those that failed or are out of the ordinary. */
void controls_print(FILE *out, const struct record *record);
/* For each profile: which proof types are enabled and why, and how its opened twin differs. */
void twin_print_proofs(FILE *out, const struct record *record);
