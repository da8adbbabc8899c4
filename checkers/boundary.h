/* The boundaries around a runner, as the verifier's own kernel measured them. */
#pragma once

#include "checkers/evidence.h"

#define OWN_KERNEL "own kernel"
#define WASI_RUNTIME "WASI runtime"
#define TRACER "tracer"

/* The names of the boundaries around a launch's runner, as a new array, which is empty if there
 * are none. Null if they could not be measured. */
json_t *boundaries_around(const struct evidence *evidence, long long launch);

/* Those of `boundaries` that a measured process is outside of, as a new array. To be outside one is
 * to be where the verifier's own processes are, so namespaces made inside the sandbox do not count.
 */
json_t *boundaries_crossed(const struct evidence *evidence, const json_t *boundaries,
                           const json_t *process);
