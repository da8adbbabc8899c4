/* The last part of a run, which `merge` shares. */
#pragma once

#include "results/signing/envelope.h"

#include <stdbool.h>

enum { SHARD_LIMIT = 10000 };

/* How a run is to be judged and signed. */
struct ending {
    const json_t *policy;
    bool decides;  /* the policy was asked for, so its decision sets the exit status */
    EVP_PKEY *key; /* may be null */
};

/* Records and shows whatever evidence there is, however the run ended. Returns an exit status, or
 * -1. */
int conclude_run(const char *folder, const struct ending *ending, struct error *err);
