/* A decision's remarks as the reports word them. */
#pragma once

#include "results/policy/cells.h"
#include "results/policy/decision.h"

/* Remarks that say the same of several subjects. */
struct remark_group {
    const struct remark *first;
    const char *label; /* names the consequence for people */
    struct texts subjects;
};

struct remark_groups {
    struct remark_group **items;
    size_t count;
};

/* The blockers come first, and of those the most harmful, each with all that share its fix. */
struct remark_groups remarks_grouped(struct arena *arena, const struct column *column,
                                     const struct profile_decision *decision);
const char *subjects_in_brief(struct arena *arena, const struct remark_group *group);

/* These accept null. */
bool remark_is(const struct remark *remark, enum consequence consequence);
/* What it says, and then its fix if it has one. */
const char *remark_with_fix(struct arena *arena, const struct remark *remark);
