/* Tries changes in the verifier, and keeps those that are proven. */
#pragma once

#include "harness/cli/request.h"
#include "scan/fix/proof.h"

struct fixing {
    struct arena *arena;
    const struct request *request; /* the one that made the run */
    const struct review *before;
    struct scan *scan;
    const char *copy_script;
    struct pairs renamed;
    struct changes required;
    const char *out; /* for the run that proves the changes */

    struct changes kept;
    struct texts dropped, side_effects; /* sentences; the second are on the required changes */
    const struct review *after;         /* of the kept changes; `before` if there are none */
    struct error *err;
};

/* Fills the last part. */
int fixing_choose(struct fixing *fixing, struct changes proposed);
