/* A stored run, recomputed from its evidence and judged by a policy: what every report shows. */
#pragma once

#include "checkers/checker.h"
#include "common/releases.h"

#include <openssl/types.h>

struct review {
    const char *folder; /* borrowed */
    json_t *plan, *policy;
    json_t *declarations; /* may be null */
    json_t *inputs;       /* inputs.json; may be null */
    json_t *record;       /* with its scores */
    json_t *cells;        /* see policy/cells.h */
    json_t *decisions;    /* see policy/decision.h */
    const char *decision; /* on the whole run */
    char today[16];
    EVP_PKEY *key;      /* borrowed; one that may have signed the run, or null */
    bool wants_current; /* whether what an older catalogue lacks blocks approval */
    const struct release *release;
    json_t *notices; /* sentences that every report opens with */
};

void review_free(struct review *review);
#define AUTO_REVIEW __attribute__((cleanup(review_free)))

/* Completes a review that has its `folder`, and may have a `policy` and `declarations`. Without a
 * policy it takes the one that the run was scored by. A folder that disagrees with itself or with
 * its attestation is an input error. */
int review_open(struct review *review, const struct checker *checkers, struct error *err);
/* The last part of that: scores and decides a review that has its plan, record and policy. */
void review_judge(struct review *review);
