/* Pulls images into the cache with skopeo, which only moves data. */
#pragma once

#include "common/catalogue/registry.h"
#include "harness/uplink/relay.h"

/* `authority` is the text of further certificates to trust, or empty. */
struct registry *registry_new(struct arena *arena, const struct relay *relay,
                              const char *authority);
