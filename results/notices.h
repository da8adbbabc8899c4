/* What a reader has to know before anything else: that a run had an uplink, is only a shard, or is
 * older. */
#pragma once

#include "common/catalogue/releases.h"
#include "common/model/plan.h"
#include "common/model/policy.h"

struct texts notices_make(struct arena *arena, const struct plan *plan,
                          const struct release *release);

/* Adds one for each waiver or allowance that names no payload, and so excuses nothing. */
void notices_add_misspelt(struct arena *arena, struct texts *notices, const struct plan *plan,
                          const struct policy *policy);
/* A sentence on when, and at which commit, a scan's evidence was taken. */
const char *measured_in_words(struct arena *arena, const struct plan *plan);
