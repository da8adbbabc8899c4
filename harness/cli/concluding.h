/* The last part of a run: its record, its signature, and what the terminal shows of it. */
#pragma once

#include "common/model/policy.h"
#include "results/signing/envelope.h"

enum view { VIEW_VERDICTS, VIEW_FINDINGS, VIEW_NOTHING };

/* How a run is to be judged, signed and shown. */
struct run_terms {
    const struct policy *policy;
    bool decides;  /* the policy was asked for, so its decision sets the exit status */
    EVP_PKEY *key; /* may be null */
    enum view view;
};

/* Records and shows whatever evidence there is, however the run ended. Returns an exit status, or
 * -1. */
int conclude_run(const char *folder, const struct run_terms *terms, struct error *err);
/* Without a key nothing in a signed folder may change, so the run can only be shown again. */
int show_signed_run(const char *folder, const struct run_terms *terms, struct error *err);
