/* The stages that are kept in the cache: each profile's machine, and then its images. */
#pragma once

#include "harness/testbed/stage.h"

struct prepared {
    const char *id; /* the profile's */
    struct machine machine;
    const char *unavailable; /* why, if its own packages or scripts failed; else null */
    /* Null unless SCRIPT_ENTER is still to run. Profiles with the same key can share that stage. */
    const char *entering;
    bool is_known_to_start, is_held; /* see stopping.h */
};

struct all_prepared {
    struct prepared **items;
    size_t count;
};

/* Makes sure that each profile has a saved state to start from, or a reason why not. What it adds
 * to `all` lasts as long as the testbed. */
int prepare_machines(struct testbed *testbed, struct profiles profiles, struct all_prepared *all,
                     struct error *err);
/* One profile's machine after all of its stages, for as long as `entered` is open. Null with an
 * error. */
const struct machine *prepare_machine(struct testbed *testbed, const struct profile *profile,
                                      struct stage *entered, struct error *err);
