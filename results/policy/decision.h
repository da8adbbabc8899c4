/* The answer for each profile: approve, reject or insufficient evidence, and why. It starts as
 * insufficient evidence, and is raised to approve only when every requirement was shown to be met.
 */
#pragma once

#include "common/model/record.h"

/* Zero is the safe one. */
enum decision { INSUFFICIENT, APPROVE, REJECT };
extern const char *const decision_names[];

enum consequence {
    CONSEQUENCE_REJECTS,
    CONSEQUENCE_LACKS,
    CONSEQUENCE_WAIVED,   /* a breach that the policy lets pass until a date */
    CONSEQUENCE_ALLOWED,  /* one that it always lets pass */
    CONSEQUENCE_ACCEPTED, /* not applicable, for a reason that the policy accepts */
    CONSEQUENCE_COSTS,    /* a breach that the policy does not ask about, which only costs points */
};
/* "rejects", "lacks", "waived", "allowed", "accepted" and "costs". */
extern const char *const consequence_names[];

/* What a remark says of a payload that the run left out. */
#define REMARK_NOT_RUN "Not run."
/* And of one that came after the run's catalogue. */
#define REMARK_TOO_NEW "The run's catalogue lacks this."
#define FIX_RUN_AGAIN "Run it again with this release."

struct remarks {
    struct remark **items;
    size_t count;
};

/* What the policy has to say about one payload or requirement. No text is null. */
struct remark {
    const char *subject;
    enum consequence consequence;
    const char *what, *fix;
    /* A remark on a breach has one more on each of its targets, the worst consequence first. Those
     * have an `exposure`, and their `what` is only the word of an allowance or a waiver. */
    struct remarks targets;
    const struct exposure *exposure;
    const struct rule_result *rule;  /* if it is about one */
    const struct found_setup *setup; /* likewise; every profile of the run has that remark */
};

struct profile_decision {
    const char *profile;
    enum decision decision;
    long long declared; /* tenths of a point for what was declared */
    struct remarks remarks;
};

struct decisions {
    struct profile_decision **items;
    size_t count;
};

/* Whether it stands in the way of approval. Accepts null. */
bool remark_blocks(const struct remark *remark);

struct review;
/* Gives a review that has its columns and scores its decisions. */
void decisions_make(struct review *review);
