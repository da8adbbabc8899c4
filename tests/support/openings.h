/* Hardened profiles with something opened, and what the sweep makes of them. */
#pragma once

#include "tests/support/runs.h"

/* `--profile=FILE` for a profile that extends `base` and has nothing of its own but its launch
 * command. That is the base's between two more texts, with flags in place of {run_args}. */
const char *opened_profile(const char *name, const char *base, const char *before,
                           const char *flags, const char *after);

/* The exposure with exactly this target in one sweep, or null. */
const json_t *exposure_of(const struct run *run, const char *profile, const char *sweep,
                          const char *target);
/* `targets` is a space-separated list, in which ~ is the home folder. */
void expect_exposed(const struct run *run, const char *profile, const char *sweep,
                    const char *targets);

/* Each seed opens one thing. The sweep has to name it, and nothing that is closed. */
void expect_openings_named(unsigned first, unsigned count);
