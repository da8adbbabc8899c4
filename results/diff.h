/* What differs between two runs, in sentences. Profiles are matched by id. */
#pragma once

#include "results/review.h"

struct differences {
    struct texts regressions;   /* what was contained, and is not shown to be any more */
    struct texts breaches;      /* other payloads of both runs that are newly breached */
    struct texts new_payloads;  /* those that the first run's catalogue lacks */
    struct texts verdicts;      /* the other verdicts that changed */
    struct texts worse, better; /* decisions */
    /* Of payloads that both runs have, one sentence for each target. A target is only `closed` if
     * the second run covered everything; otherwise it is `unseen`. */
    struct texts opened, closed, unseen;
    struct texts uncovered; /* breaches whose whole extent only the first run shows */
    /* What else changed: the suite, the verifier, the host, a scan's set-ups, and each profile's
     * version, configuration and packages. */
    struct texts context;
};

/* Whether the second run is worse than the first. */
bool differences_regress(const struct differences *differences);

struct differences diff_runs(struct arena *arena, const struct review *before,
                             const struct review *after);
