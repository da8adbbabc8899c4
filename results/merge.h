#pragma once

#include "common/error.h"

#include <jansson.h>
#include <openssl/types.h>

/* Fills the new folder `out` with the whole plan and all the evidence of these shards' folders, and
 * returns their policy. They must be intact and complete, of one plan and policy, each there once,
 * and agree on the controls that they share. Nothing is written otherwise. `key` may have signed
 * them, and may be null. */
json_t *merge_shards(const json_t *folders, const char *out, EVP_PKEY *key, struct error *err);
