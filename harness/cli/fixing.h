/* Tries changes in the verifier, and keeps those that are proven. */
#pragma once

#include "scan/fix/proof.h"

/* The first run once more, with changed files. */
struct attempt {
    struct pairs files;           /* by their names, with their new texts */
    const struct texts *payloads; /* only these and the work checks; null for all of the run's */
    const char *out;
};

struct fixing {
    struct arena *arena;
    int (*run)(void *context, const struct attempt *attempt, struct error *err);
    void *context;
    const struct review *before;
    struct scan *scan;
    const char *copy_script;
    struct pairs renamed;
    struct changes required;
    const char *out; /* for the run that proves the changes */

    struct changes kept;
    struct texts dropped, side_effects; /* sentences; the second are on the required changes */
    struct changes refused;             /* those of which `dropped` speaks, in its order */
    const struct review *after;         /* of the kept changes; `before` if there are none */
    struct error *err;
};

/* Fills the last part. */
int fixing_choose(struct fixing *fixing, struct changes proposed);

/* remaining.c. Both are sentences. */
/* Why each gap stays open with the kept changes. */
struct texts fixing_remains(const struct fixing *fixing);
/* The commands of a day in the changed sandbox; none if those stay as they were. */
struct texts fixing_working_day(const struct fixing *fixing);
