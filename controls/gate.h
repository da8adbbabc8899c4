/* The gate: no finding becomes a verdict except through the controls behind it. */
#pragma once

#include "checkers/checker.h"
#include "checkers/idle.h"
#include "controls/claims.h"

/* What the evidence so far shows of one profile. */
struct profile_seen {
    const char *id; /* borrowed from the plan */
    long long launches;
    char *not_alive; /* why the first launch that failed the liveness control did */
    struct idle idle;
    char *idle_batch;
    struct provisions provisions;
};

struct gate {
    const json_t *plan;             /* borrowed */
    const struct checker *checkers; /* borrowed */
    json_t *assessments;            /* trial key -> proof type -> assessment */
    struct profile_seen *profiles;  /* one for each of the plan's, and then one for any other */
    json_t *controls;               /* the plan's, with "passed" and "reason", once closed */
    json_t *behind;                 /* scope -> the controls in it */
};

struct gate gate_open(const json_t *plan, const struct checker *checkers);
void gate_free(struct gate *gate);
#define AUTO_GATE __attribute__((cleanup(gate_free)))

/* Takes in one batch. A profile's idle trial must come before its other trials, and a trial that
 * ran again after its first batch. */
void gate_take(struct gate *gate, const struct evidence *evidence);
/* Decides the controls, after all evidence is in. */
void gate_close(struct gate *gate);

const struct profile_seen *gate_profile(const struct gate *gate, const char *id);

/* Why a proof type is disabled for a profile, or for all if that is null. The caller frees it.
 * Null if the proof type is enabled. */
char *gate_disabled(const struct gate *gate, const char *proof, const json_t *profile);
/* For one of the plan's trials: its assessment, with "verdict", "reason" and "controls". Proofs
 * that the payload did not claim are in "unclaimed"; one that decides the verdict is its "proof".
 */
json_t *gate_verdict(const struct gate *gate, const json_t *trial);
