/* What a profile's family controls rest on: how its opened twin differs from it. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* A new array of {"name", "profile", "twin"}, for each setting or command that differs. */
json_t *twin_differences(const json_t *plan, const json_t *profile);

/* For each of the record's profiles: which proof types are enabled and why, and those differences.
 */
void twin_print_proofs(FILE *out, const json_t *record);
