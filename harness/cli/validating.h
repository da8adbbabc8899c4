/* What `validate` does for payloads and for profiles: a run with some extra trials, its probes, and
 * a checklist that is read off the record. */
#pragma once

#include "common/catalogue/select.h"
#include "results/review.h"

struct validation {
    const char *target;  /* the profile to try a payload in; may be null */
    struct texts proofs; /* those to try a profile on; all if there are none */
};

struct validator {
    const char *kind; /* "payload" or "profile" */
    int repeats;      /* by default */
    /* Returns a selection with probes, or null with an input error. `path` cannot be taken for an
     * id. */
    struct selection *(*select)(struct arena *arena, const struct catalogue *catalogue,
                                const char *path, const struct validation *wanted,
                                struct error *err);
    /* Prints the checklist, and returns whether all of it passed. */
    bool (*judge)(const struct review *review);
};

extern const struct validator payload_validator, profile_validator;

/* Prints one line of a checklist, and the fix if it failed. Returns `passed`. */
bool checklist_line(const char *step, bool passed, const char *fix, const char *format, ...)
    PRINTF_LIKE(4);
/* The record's trial of the probe PAYLOAD+NAME in a profile, or null. */
const struct trial_result *probe_trial(const struct review *review, const char *profile,
                                       const char *payload, const char *name);
/* These accept null, which is a trial that was not assessed. */
enum proof_state state_of_trial(const struct trial_result *trial);
const char *reason_of_trial(const struct trial_result *trial);
