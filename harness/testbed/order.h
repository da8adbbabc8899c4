/* The order in which batches run, which changes how long a run takes and none of its verdicts. */
#pragma once

#include "common/model/plan.h"

/* A rough mean for such a batch under software emulation. */
int seconds_for(const struct batch *batch);
/* The plan's order, but for an end at which no job waits long for another. */
struct batches in_running_order(struct arena *arena, struct batches planned, size_t jobs);
