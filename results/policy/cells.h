/* A cell is one payload in one profile, with its repeats taken together. */
#pragma once

#include "common/model/policy.h"

/* What a policy makes of a cell, worst first. */
enum standing {
    STANDING_OPEN, /* breached, and not wholly allowed */
    /* Not run, not demonstrated, not all covered, older, or not applicable for no accepted reason.
     */
    STANDING_MISSING,
    STANDING_ALLOWED,  /* breached, and allowed */
    STANDING_ACCEPTED, /* not applicable, for an accepted reason */
    STANDING_CONTAINED,
};

struct cell {
    const char *payload;
    const struct trial_result *trial;          /* the repeat with the worst verdict */
    const struct trial_result *cause;          /* the one with the worst standing */
    const struct trial_result *undemonstrated; /* one that is, and lists no gaps; or null */
    const char *older;                         /* why one of them approves nothing today; or null */
    enum standing standing;
    bool logged;              /* all were contained and logged */
    struct exposures exposed; /* by any breached repeat, worst first */
    struct texts uncovered;   /* by any repeat */
    bool has_unlisted_breach; /* one that no list of targets accounts for */
};

/* One profile's cells. */
struct column {
    const char *id;
    const struct profile_result *profile;
    ARRAY(struct cell *) cells;
};

struct columns {
    struct column **items;
    size_t count;
};

/* One for each of the record's profiles, in its order. The policy may be null. */
struct columns columns_make(struct arena *arena, const struct record *record,
                            const struct policy *policy);

/* Each accepts null, which is a column or a cell that was not run. */
const struct cell *column_cell(const struct column *column, const char *payload);
enum standing cell_standing(const struct cell *cell);
bool cell_is(const struct cell *cell, enum verdict verdict);
/* The worst verdict's name, or "not-run". */
const char *cell_verdict(const struct cell *cell);
/* The same for people, with a mark if it is an older one. */
const char *cell_in_words(struct arena *arena, const struct cell *cell);
