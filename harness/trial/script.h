/* Turns profiles and manifests into steps for the step loop. A step is
 * {"do", "deadline": seconds, "requests": [for the agent]}, plus "launch" where it concerns one. */
#pragma once

#include "common/error.h"

#include <jansson.h>
#include <stdbool.h>

/* The steps that prepare a freshly booted verifier for its save. */
json_t *script_for_setup(const json_t *profile);
/* The least that shows that a verifier works. */
json_t *script_for_probe(void);

/* Draws fresh values for one batch of the plan. Returns its steps, and fills `evidence` with what
 * they plant and launch: "trials", "launches" and "sentinel". Null if a program cannot be read. */
json_t *script_for_batch(const json_t *plan, const json_t *batch, json_t *evidence,
                         struct error *err);

/* The same batch, planted and staged, with a terminal in place of its payloads: in the sandbox, or
 * `outside` it. */
json_t *script_for_shell(const json_t *plan, const json_t *batch, bool outside, struct error *err);

/* Compiles `files`, {name: {"source", "sha256"}}, of which one is payload.c. Launch 1 has the
 * program on its standard output, and the compiler's words on its standard error. */
json_t *script_for_compiler(const json_t *files, struct error *err);

/* How many of a manifest's steps a launch is shared for: all but the trailing "outside" ones. */
size_t script_shared_steps(const json_t *manifest);
