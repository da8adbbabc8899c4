/* The order in which batches run, which changes how long a run takes and none of its verdicts. What
 * is slow comes first, so that what is quick fills the end. */
#pragma once

#include "harness/plan/plan.h"

struct profiles profiles_in_order(struct arena *arena, struct profiles profiles);
/* Those of one profile. */
struct batches batches_in_order(struct arena *arena, struct batches batches,
                                const struct profile *profile);
/* Shared launches come first, since their branches wait for them. */
void launches_put_in_order(struct launch_groups groups);
