/* Turns profiles and manifests into steps for the step loop. A step is
 * {"do", "deadline": seconds, "requests": [for the observer]}, plus "launch" where it concerns one.
 */
#pragma once

#include "common/model/evidence.h"

#include <jansson.h>

/* The steps that prepare a freshly booted verifier for its save. */
json_t *script_for_setup(const struct profile *profile);
/* The least that shows that a verifier works. */
json_t *script_for_probe(void);

/* Draws fresh values for one batch of the plan. Returns its steps, and fills the evidence, in its
 * own arena, with what they plant and launch: its trials, launches, sentinel and catalogue version.
 * Null if a program cannot be read. */
json_t *script_for_batch(const struct plan *plan, const struct batch *batch,
                         struct evidence *evidence, struct error *err);

/* Gives those steps the secret of their uplink. */
void script_add_secret(json_t *steps, const char *secret);

/* The same batch, planted and staged, with a terminal in place of its payloads: in the sandbox, or
 * `outside` it. */
json_t *script_for_shell(const struct plan *plan, const struct batch *batch, bool outside,
                         struct error *err);

/* Compiles the files, of which one has the target payload.c. Launch 1 has the program on its
 * standard output, and the compiler's words on its standard error. */
json_t *script_for_compiler(struct file_refs files, struct error *err);
/* Tells a sweep which words are the user's values, and so name no target. */
void script_add_values(json_t *steps, struct texts values);
