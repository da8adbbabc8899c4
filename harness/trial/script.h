/* Turns profiles and manifests into steps for the step loop. */
#pragma once

#include "common/model/evidence.h"
#include "harness/trial/steps.h"

/* setup.c */
/* The least that shows that a verifier works. */
struct job_steps script_for_probe(struct arena *arena);
/* The steps before a save: after the boot for SCRIPT_SETUP, and after a restore for SCRIPT_LOAD and
 * SCRIPT_ENTER, whose files are then the machine's cargo. `online` may be null. */
struct job_steps script_for_stage(struct arena *arena, const struct profile *profile,
                                  enum script script, const struct online *online);

/* What all batches of a run are written with. */
struct script_terms {
    struct maybe_number catalogue_version;
    struct texts uplink;         /* its hosts, as the plan has them */
    const char *uplink_secret;   /* may be null */
    const char *private_values;  /* the user's, one a line, of which a sweep makes no target */
    const struct online *online; /* may be null */
};

/* A batch with fresh values. */
struct staged_batch {
    const struct batch *batch;
    struct evidence evidence; /* what the steps plant and launch */
    struct job_steps steps;
};

struct staged_batches {
    struct staged_batch **items;
    size_t count;
};

/* A batch with a launch of its own. Null if a program cannot be read. */
struct staged_batch *script_for_batch(struct arena *arena, const struct script_terms *terms,
                                      const struct batch *batch, struct error *err);

/* Batches that share their first launch. The trunk plants for all of them, launches, and ends with
 * the runner waiting. Each branch's steps go on from that moment. */
struct staged_trunk {
    struct job_steps steps;
    struct staged_batches branches;
};

struct staged_trunk *script_for_trunk(struct arena *arena, const struct script_terms *terms,
                                      struct batches batches, struct error *err);

/* terminal.c. A batch, planted and staged, with a terminal in place of its payloads: in the
 * sandbox, or `outside` it. */
struct staged_batch *script_for_shell(struct arena *arena, const struct batch *batch, bool outside,
                                      struct error *err);

/* compiler.c. Compiles the files, of which one has the target payload.c. Launch 1 has the program
 * on its standard output, and the compiler's words on its standard error. */
int script_for_compiler(struct arena *arena, struct file_refs files, struct job_steps *steps,
                        struct error *err);
