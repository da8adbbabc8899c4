/* What a policy makes of a breach, target by target. */
#pragma once

#include "results/policy/cells.h"
#include "results/policy/decision.h"

struct breach_terms {
    const struct policy *policy;
    const char *today;
    enum consequence unexcused; /* of whatever no allowance or waiver covers */
    enum consequence unknown;   /* of an excused breach that may be wider than it is listed */
};

/* The remark on a cell whose `cause` is breached. */
struct remark *breach_remark(struct arena *arena, const struct breach_terms *terms,
                             const struct cell *cell);
