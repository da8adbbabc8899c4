/* What a manifest and a profile come to in one trial. The harness runs that, and a stored run is
 * checked against it. */
#pragma once

#include "common/model/evidence.h"

/* The manifest with its placeholders filled, and its objects' paths made absolute. Null with an
 * input error. */
const struct manifest *filling_manifest(struct arena *arena, const struct manifest *manifest,
                                        const struct profile *profile,
                                        const struct fresh_values *values, struct error *err);
/* The brief for one of a filled manifest's steps that start the sandbox. */
struct brief *filling_brief(struct arena *arena, const struct manifest *filled,
                            const struct step *step, const struct fresh_values *values);
/* The launch for such a step, with only its command, user and workspace. */
struct launch *filling_launch(struct arena *arena, const struct profile *profile,
                              const struct step *step, bool granted);

/* One of the profile's scripts with its settings, {cmd} and {workspace} filled in; empty if it has
 * none. */
const char *filling_script(struct arena *arena, const struct profile *profile, enum script script,
                           const char *workspace);
/* A call in the words of the profile's agent; null if it has no such tool. */
const struct verbatim *filling_call(struct arena *arena, const struct profile *profile,
                                    const struct call *call);
