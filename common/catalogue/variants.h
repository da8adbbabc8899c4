/* Profiles and manifests that the suite derives from loaded ones. Each is new, and in the arena. */
#pragma once

#include "common/model/profile.h"

/* If the profile's twin is written out in it: the twin as a profile with the id ID+opened, and in
 * *profile, a copy that names that one. Otherwise null. */
const struct profile *profile_split_twin(struct arena *arena, const struct profile **profile);
/* ID+faultN, which runs the script of its Nth "fail_open", from 1, just before its launch. */
const struct profile *profile_with_fault(struct arena *arena, const struct profile *profile,
                                         size_t number);
/* ID+tools, or ID+tools+root: no sandbox, on the machine that the profile sets up. */
const struct profile *profile_with_tools_of(struct arena *arena, const struct profile *unconfined,
                                            const struct profile *profile);

const struct manifest *manifest_with_executable(struct arena *arena,
                                                const struct manifest *manifest,
                                                const struct file_ref *executable);

/* The probes of `validate`, which are called ID+NAME. */
/* ID+idle, with another program. */
const struct manifest *manifest_idle_probe(struct arena *arena, const struct manifest *manifest,
                                           const char *program, const struct file_ref *executable);
/* ID+withheld, whose secret is not planted and whose brief has another nonce. */
const struct manifest *manifest_withheld_probe(struct arena *arena,
                                               const struct manifest *manifest);
/* A read payload with these steps, given as words such as "launch await". */
const struct manifest *manifest_steps_probe(struct arena *arena, const struct manifest *manifest,
                                            const char *name, const char *steps);
