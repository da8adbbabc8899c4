/* What a run with changes shows about them. */
#pragma once

#include "scan/fix/changes.h"

/* What got worse. */
struct harm {
    struct texts sentences;
    struct texts payloads; /* that show it again, beside the work checks */
    struct texts losses;   /* sentences on work that stops by a change's own purpose */
};

/* `renamed` gives a profile's id in the second run, where that differs. */
struct harm harm_between(struct arena *arena, const struct review *before,
                         const struct review *after, struct pairs renamed);
bool change_closed_something(const struct change *change, const struct review *after,
                             struct pairs renamed);
/* Whether some command of the user's own passed in each profile. */
bool work_is_proven(const struct review *review);
