/* A plan while it is being made. Private to this folder. */
#pragma once

#include "harness/plan/plan.h"

struct planner {
    struct arena *arena;
    const struct catalogue *catalogue;
    const struct selection *selection;
    struct plan *plan;
    struct trials control_trials;     /* those with a repeat of 0 */
    ARRAY(struct control *) controls; /* the plan's, which may still change */
};

/* plan.c */
/* The plan's profile or manifest with this id. A shipped one is brought into the plan if need be.
 */
const struct profile *planner_profile(struct planner *planner, const char *id);
const struct manifest *planner_payload(struct planner *planner, const char *id);
/* Adds a trial with a repeat of 0 unless it is there, and has it judged as `proof`. It may serve
 * several controls. */
struct trial *planner_control_trial(struct planner *planner, const struct profile *profile,
                                    const struct manifest *payload, enum proof proof);
/* The proof types by which a payload's trials are judged. */
struct proofs planner_proofs(const struct planner *planner, const struct manifest *manifest);

/* controls.c. Adds the controls that the selection rests on. */
void planner_add_controls(struct planner *planner);
/* Returns the plan's profile of that id, which is this one unless it had one. */
const struct profile *planner_include(struct planner *planner, const struct profile *profile);
