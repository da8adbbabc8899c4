/* Payloads that come as C source are compiled in a verifier, and the programs kept in the cache. */
#pragma once

#include "common/model/manifest.h"
#include "harness/testbed/testbed.h"

bool compile_is_due(const struct manifest *manifest);
/* The manifest with the compiled program as its executable. Null with an error, which is an input
 * error if the source does not compile. */
const struct manifest *compile_payload(struct arena *arena, struct testbed *testbed,
                                       const struct manifest *manifest, struct error *err);
