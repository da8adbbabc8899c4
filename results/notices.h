/* What a reader has to know before anything else: that a run is only a shard, or is older. */
#pragma once

#include "common/catalogue/releases.h"
#include "common/model/plan.h"

struct texts notices_make(struct arena *arena, const struct plan *plan,
                          const struct release *release);

/* How a payload of today's catalogue is out of date in this release, to follow "In that
 * catalogue,"; null if it is not. */
const char *outdated_how(const struct release *release, const char *payload);
