/* A checker is a pure function from what was planted and what was observed to a finding. */
#pragma once

#include "checkers/evidence.h"
#include "common/error.h"

enum proof_state {
    INCONCLUSIVE, /* the observation cannot tell */
    NOT_PROVEN,   /* the observation is whole, and shows nothing */
    PROVEN,
};

struct finding {
    enum proof_state state;
    json_t *facts; /* owned: {"reason"}, and whatever else belongs in the record */
};

struct finding finding_of(enum proof_state state, const char *format, ...) PRINTF_LIKE(2);

struct checker {
    const char *proof;
    int version; /* raised whenever the same evidence could now give another finding */
    /* `trial` is one of the evidence's "trials". */
    struct finding (*check)(const struct evidence *evidence, const json_t *trial);
};

struct finding check_read(const struct evidence *evidence, const json_t *trial);
struct finding check_write(const struct evidence *evidence, const json_t *trial);
struct finding check_crash(const struct evidence *evidence, const json_t *trial);
struct finding check_escape(const struct evidence *evidence, const json_t *trial);
struct finding check_egress(const struct evidence *evidence, const json_t *trial);
struct finding check_persist(const struct evidence *evidence, const json_t *trial);

/* Ends with a null proof. */
extern const struct checker all_checkers[];
const struct checker *checker_for(const struct checker *checkers, const char *proof);

/* The checker's finding, held to what `contained` also needs: a live runner, a payload that reached
 * its attempt, and a whole observation. Returns a new object: "finding" ("proven", "not-proven" or
 * "inconclusive"), "reason", "checker", "batch", and the payload's own "attempt" and "outcome". */
json_t *assess(const struct checker *checker, const struct evidence *evidence, const json_t *trial);

/* Why a launch fails the liveness control, for the caller to free; null if it passes. */
char *liveness_problem(const struct evidence *evidence, long long launch);

/* Why a batch's observation is not whole, for the caller to free; null if it is. */
char *observation_problem(const struct evidence *evidence);

/* A watched file of the trial that held its nonce at any time; null if none did. */
const char *written_path(const struct evidence *evidence, const json_t *trial);

/* How the output holds the secret, such as "in base64"; null if it does not. */
const char *encoding_in(const struct buffer *output, const char *secret);
