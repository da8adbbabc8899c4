/* Makes the plan of a run: every control and trial, and the batches that they run in. */
#pragma once

#include "common/catalogue/select.h"
#include "common/model/plan.h"

/* The plan points into the catalogue and the selection, whose payloads are compiled already. */
struct plan *plan_make(struct arena *arena, const struct catalogue *catalogue,
                       const struct selection *selection, struct plan_options options);

/* batch.c. Sorts the plan's trials into its batches, controls first. */
void plan_batches(struct arena *arena, struct plan *plan);
