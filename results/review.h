/* A stored run, recomputed from its evidence and judged by a policy: what every report shows. */
#pragma once

#include "checkers/checker.h"
#include "common/catalogue/releases.h"
#include "common/model/inputs.h"
#include "results/policy/cells.h"
#include "results/policy/decision.h"

#include <openssl/types.h>

struct review {
    struct arena arena;

    /* What the caller gives. Only the folder is needed. */
    const char *folder;
    const struct policy *policy; /* by default, the one that the run was scored by */
    const struct declarations *declarations;
    EVP_PKEY *key;      /* one that may have signed the run */
    bool wants_current; /* whether any older catalogue blocks approval */
    bool is_replay;     /* today's checkers alone speak, and older.h is not applied: never for a
                           decision */
    char today[16];     /* YYYY-MM-DD, against which waivers expire */

    const struct plan *plan;
    const struct release *release;
    const struct inputs *inputs; /* may be null */
    struct record *record;
    struct listing lacking, lacking_for_agents; /* today's payloads that its catalogue has not */
    struct texts notices;                       /* sentences that every report opens with */

    /* These and the record's scores have an item for each of its profiles, in the same order. */
    struct columns columns;
    struct decisions decisions;
    enum decision decision; /* the worst; calibration profiles count only if there are no others */
};

void review_free(struct review *review);
#define AUTO_REVIEW __attribute__((cleanup(review_free)))

/* Completes a review. A folder that disagrees with itself or with its attestation is an input
 * error. */
int review_open(struct review *review, const struct checker *checkers, struct error *err);
/* The last part of that: scores and decides a review that has its plan, record and policy. */
void review_judge(struct review *review);
/* The payloads that a profile of the record is judged on, with those that the run's catalogue
 * lacks. Those for whole agents are no part of a bare sandbox's. */
struct listing review_listing(struct arena *arena, const struct review *review,
                              const struct profile_result *profile);
/* Writes the policy and the record into the run's folder. The record is that of a replay. */
int review_store(const struct review *review, struct error *err);
