#pragma once

#include "common/model/policy.h"

#include <openssl/types.h>

/* Fills the new folder `out` with the whole plan and all the evidence of these shards' folders, and
 * returns their policy. They must be intact and complete, of one plan and policy, each there once,
 * and agree on the controls that they share. Nothing is written otherwise. `key` may have signed
 * them, and may be null. */
const struct policy *merge_shards(struct arena *arena, struct texts folders, const char *out,
                                  EVP_PKEY *key, struct error *err);
