/* Payloads that come as C source are compiled in a verifier, and the programs kept in the cache. */
#pragma once

#include "harness/plan/site.h"

#include <stdbool.h>

bool compile_is_due(const json_t *manifest);
/* Replaces the manifest's "executable", which gains "compiled_from", the digest of the source. */
int compile_payload(struct site *site, json_t *manifest, struct error *err);
