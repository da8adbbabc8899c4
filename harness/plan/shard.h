#pragma once

#include "common/model/plan.h"

/* A plan with one share of the whole plan's batches, and the controls that they rest on. Its shard
 * has the whole plan's work, from which `merge` puts it back together. The same plan always splits
 * the same way. */
struct plan *plan_shard(struct arena *arena, const struct plan *whole, long long index,
                        long long count);
