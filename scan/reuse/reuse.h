/* Takes an earlier scan's evidence in place of a new run, if nothing has changed that could change
 * a verdict. The earlier run may come from anyone, and is trusted with no path of this machine. */
#pragma once

#include "results/review.h"
#include "scan/scan.h"

/* The run that would be made. */
struct intended_run {
    const struct scan *scan;
    const struct plan *plan; /* its project's archive may still be empty */
    const struct policy *policy;
    EVP_PKEY *key; /* that is to sign it; may be null */
};

struct earlier_run {
    struct review review; /* the caller gives its folder, and frees it */
    const struct basis *basis;
};

/* Opens the earlier run, and says why it cannot stand for the intended one. Empty if it can. */
struct texts reuse_obstacles(struct earlier_run *earlier, const struct intended_run *intended);
/* Gives `out`, which must be absent or empty, all of a run but its results. */
int reuse_store(const struct earlier_run *earlier, const struct intended_run *intended,
                const char *out, struct error *err);
