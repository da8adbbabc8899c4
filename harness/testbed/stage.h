/* One stage of a verifier: a machine is booted or restored, steps run in it, and it is saved for
 * the next stage to start from. */
#pragma once

#include "harness/testbed/testbed.h"

struct stage {
    struct entry entry; /* which the state is saved in */
    struct entry cargo; /* the files that arrive, until they have */
};

/* Removes what is not in the cache. */
void stage_close(struct stage *stage);
#define AUTO_STAGE __attribute__((cleanup(stage_close)))

/* A job that runs these steps and saves. Unless the entry is open, it is one for this run alone.
 * Null with an error. */
struct job *stage_job(struct arena *arena, struct testbed *testbed, struct stage *stage,
                      const struct machine *from, struct job_steps steps, enum saving saving,
                      struct error *err);
/* The same for one of a profile's scripts SCRIPT_SETUP to SCRIPT_ENTER, with its files. */
struct job *stage_job_for(struct arena *arena, struct testbed *testbed, struct stage *stage,
                          const struct machine *from, const struct profile *profile,
                          enum script script, struct error *err);
/* Takes that job's result. If the profile's own scripts failed, sets *unavailable to why. */
int stage_finish(struct arena *arena, struct stage *stage, const struct profile *profile,
                 const struct job_result *result, const char **unavailable, struct error *err);

/* The machine with one more state, by its name in the store. */
struct machine machine_after(struct arena *arena, const struct machine *before, const char *state);
