/* The boundaries around a runner, as the verifier's own kernel measured them. */
#pragma once

#include "checkers/evidence.h"

#define OWN_KERNEL "own kernel"
#define WASI_RUNTIME "WASI runtime"
#define TRACER "tracer"

/* The names of the boundaries around a launch's runner. Null if they could not be measured. */
struct texts *boundaries_around(const struct evidence *evidence, long long launch);
/* Accepts null. */
bool boundaries_have(const struct texts *boundaries, const char *name);

/* Those of `boundaries` that a measured process is outside of; either may be null. To be outside
 * one is to be where the verifier's own processes are, so namespaces made inside the sandbox do not
 * count. */
struct texts boundaries_crossed(const struct evidence *evidence, const struct texts *boundaries,
                                const struct process *process);
