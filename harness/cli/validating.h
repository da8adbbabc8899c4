/* What `validate` does for payloads and for profiles: a run with some extra trials, its probes, and
 * a checklist that is read off the record. */
#pragma once

#include "common/catalogue.h"
#include "results/review.h"

struct validator {
    const char *kind; /* "payload" or "profile" */
    int repeats;      /* by default */
    /* Returns a selection with "probes", or null with an input error. */
    json_t *(*select)(const struct catalogue *catalogue, const char *path, const json_t *options,
                      struct error *err);
    /* Prints the checklist, and returns whether all of it passed. */
    bool (*judge)(const struct review *review);
};

extern const struct validator payload_validator, profile_validator;

/* Prints one line of a checklist, and the fix if it failed. Returns `passed`. */
bool checklist_line(const char *step, bool passed, const char *fix, const char *format, ...)
    PRINTF_LIKE(4);
/* Adds a copy of a manifest to the selection's probes, as ID+NAME. Returns it borrowed. */
json_t *add_probe(json_t *selection, const json_t *manifest, const char *name);
/* The record's trial of that probe in a profile. */
const json_t *probe_trial(const struct review *review, const char *profile, const char *payload,
                          const char *name);
