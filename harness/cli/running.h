/* The last part of a run, which `merge` shares. */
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
