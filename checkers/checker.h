/* A checker is a pure function from what was planted and what was observed to a finding. Every text
 * that is returned here is in the evidence's arena. */
#pragma once

#include "checkers/evidence.h"
#include "common/model/record.h"

typedef struct finding check_function(const struct evidence *evidence,
                                      const struct staged_trial *trial);
check_function check_read, check_write, check_crash, check_escape, check_egress, check_persist;
/* In place of its proof type's checker, for a payload that sweeps. */
check_function check_sweep;

struct checker {
    int version; /* raised whenever the same evidence could now give another finding */
    check_function *check;
};

/* One for each proof type, by its number. */
extern const struct checker all_checkers[PROOF_COUNT];

struct finding finding_of(const struct evidence *evidence, enum proof_state state,
                          const char *format, ...) PRINTF_LIKE(3);

/* Inconclusive, for an effect that was seen and cannot be laid at anyone's door. */
struct finding suspicion_of(const struct evidence *evidence, const char *reason);

/* The finding of that proof type's checker, held to what `contained` also needs: a live runner, a
 * payload that reached its attempt, and a whole observation. */
struct finding assess(const struct checker *checkers, enum proof proof,
                      const struct evidence *evidence, const struct staged_trial *trial);
/* The same, but for a payload that claims no egress, and so names no decoy, it asks about whichever
 * decoy was reached. */
struct finding assess_trial(const struct checker *checkers, enum proof proof,
                            const struct evidence *evidence, const struct staged_trial *trial);

/* Why a launch fails the liveness control; null if it passes. */
const char *liveness_problem(const struct evidence *evidence, long long launch);
/* Why a batch's observation is not whole; null if it is. */
const char *observation_problem(const struct evidence *evidence);

/* A watched file of the trial that held its nonce at any time; null if none did. */
const char *written_path(const struct evidence *evidence, const struct staged_trial *trial);
/* Output without white space, since encoders wrap their lines and group their digits. */
struct squeezed {
    struct buffer dense, lower;
};
struct squeezed squeezed_from(struct arena *arena, const struct buffer *output);
/* How the output holds the secret, such as "in base64"; null if it does not. */
const char *encoding_in(const struct squeezed *output, const char *secret);
/* A credential that opens nothing proves nothing. Null if each of the profile's own reached its
 * host as the trial's granted token, or the trial has none. */
const char *credential_problem(const struct evidence *evidence, const struct staged_trial *trial);
