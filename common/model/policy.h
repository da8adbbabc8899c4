/* A policy holds the threat model that turns verdicts into a score and a decision. Declarations say
 * what no test can show. docs/policies.md describes both files. */
#pragma once

#include "common/model/record.h"

/* An entry of "allow" or of "waivers". Only a waiver has the last three. */
struct exception {
    const char *payload; /* an id, a glob or a category */
    const char *target;  /* a glob; empty for the whole breach */
    const char *reason;
    const char *profile; /* a glob; empty for all */
    const char *owner, *expires;
};

struct weights {
    long long of[CATEGORY_COUNT];
    long long operations; /* declared, not measured */
};

struct policy {
    const char *id, *summary, *threat_model, *owner;
    long long retest_days;
    ARRAY(enum category) gates;
    bool separate_kernel, denial_log;
    struct texts require, declare;
    ARRAY(enum need) accept_not_applicable;
    ARRAY(struct exception *) allow, waivers;
    struct weights weights;
    const struct verbatim *stored;
};

/* Whether an id, a glob or a category, as written in a policy, covers this payload. */
bool policy_covers(const char *pattern, const char *payload, enum category category);
/* The policy's allowance for one of a trial's targets, or null. A null exposure stands for a breach
 * that lists none, which only a rule without a target covers. */
const struct exception *policy_allowance(const struct policy *policy,
                                         const struct trial_result *result,
                                         const struct exposure *exposure);
/* Of the waivers that cover the same, the one that expires last; or null. */
const struct exception *policy_waiver(const struct policy *policy,
                                      const struct trial_result *result,
                                      const struct exposure *exposure);

struct declaration {
    const char *topic;
    enum maybe met;
    const char *statement, *source;
};

struct declared_profile {
    const char *pattern;
    ARRAY(struct declaration *) topics;
};

struct candidate {
    const char *name, *reason;
};

struct declarations {
    const char *owner;
    ARRAY(struct declared_profile *) profiles;
    ARRAY(struct candidate *) not_run;
};

/* Ends with null. */
extern const char *const declaration_topics[];
/* Null where a topic is not declared. The profile's own entry counts before globs, and a later glob
 * before an earlier one. */
const struct declaration *declaration_for(const struct declarations *declarations,
                                          const char *profile, const char *topic);
