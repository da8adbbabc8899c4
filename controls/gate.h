/* The gate: no finding becomes a verdict except through the controls behind it. */
#pragma once

#include "checkers/checker.h"
#include "checkers/idle.h"
#include "controls/claims.h"

/* What the evidence so far shows of one profile. */
struct profile_seen {
    long long launches;
    const char *not_alive; /* why the first launch that failed the liveness control did */
    struct idle idle;
    const char *idle_batch;
    struct provisions provisions;
    const char *not_started;      /* why its batches had no test VM; or null */
    struct pairs failed_commands; /* of a scanned set-up, each with its last words */
};

/* What it shows of one trial. */
struct trial_seen {
    struct finding *findings[PROOF_COUNT]; /* null where there is none */
    const char *unobserved; /* without a program: why the observation was not whole */
};

struct gate {
    struct arena *arena; /* holds the gate and all that it returns */
    const struct plan *plan;
    const struct checker *checkers;
    struct profile_seen *profiles;   /* one for each of the plan's */
    struct trial_seen *trials;       /* likewise */
    struct control_results controls; /* likewise, once the gate is closed */
    const char *uplink_problem;      /* the first, in any profile */
};

/* gate.c */
struct gate *gate_open(struct arena *arena, const struct plan *plan,
                       const struct checker *checkers);
/* Takes in one batch, whose trials point at their planned ones. Nothing of it is kept. A profile's
 * idle trial must come before its other trials, and a trial that ran again after its first batch.
 */
void gate_take(struct gate *gate, const struct evidence *evidence);
/* Decides the controls, after all evidence is in. */
void gate_close(struct gate *gate);
struct profile_seen *gate_profile(const struct gate *gate, const struct profile *profile);

#define NOT_RUN "the run ended before this was tried"

/* verdict.c */
/* Why a proof type is disabled for a profile, or for all if that is null. Null if it is enabled. */
const char *gate_disabled(const struct gate *gate, enum proof proof, const struct profile *profile);
/* The verdict on one of the plan's trials, with its finding, controls and unclaimed proofs. */
struct trial_result *gate_verdict(const struct gate *gate, const struct trial *trial);
