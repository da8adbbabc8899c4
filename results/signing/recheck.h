#pragma once

#include "results/signing/attest.h"

#include <jansson.h>

/* Compares the signed record with one that is derived afresh from the signed evidence. `predicate`
 * is the statement's. */
void recheck_record(struct arena *arena, const char *folder, const json_t *predicate,
                    const struct checker *checkers, struct verification *outcome);
