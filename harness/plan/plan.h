/* Makes the plan of a run: every control and trial, and the batches that they run in. */
#pragma once

#include "common/catalogue/select.h"
#include "common/model/plan.h"

/* The plan points into the catalogue and the selection, whose payloads are compiled already. */
struct plan *plan_make(struct arena *arena, const struct catalogue *catalogue,
                       const struct selection *selection, struct plan_options options);

/* batch.c. Sorts the plan's trials into its batches, controls first. */
void plan_batches(struct arena *arena, struct plan *plan);
/* The name of what a trial has to have to itself for this object; null if it is its own anyway. */
const char *object_claim(const struct object *object);

/* trunk.c */
struct launch_groups {
    struct batches **items;
    size_t count;
};

/* Groups the batches that can be branches of one launch. One that is alone has a launch of its own,
 * as each does without `may_share`. Groups, and their batches, keep the order that is given. */
struct launch_groups plan_launches(struct arena *arena, struct batches batches, bool may_share);
