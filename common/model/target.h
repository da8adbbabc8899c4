/* How the targets of a trial relate to each other and to a policy's globs. */
#pragma once

#include "common/model/record.h"

/* `*` and `?` are the only wildcards, and both cross `/`. A path may start with `~`. A glob that
 * names a folder covers what is beneath it, and one for a part of a folder does not cover it. */
bool target_glob_covers(const char *glob, const char *target);

/* Whether all that `exposure` stands for is among these, with the same access. */
bool exposures_include(struct exposures exposures, const struct exposure *exposure);
/* Those of `exposures` that `others` do not include. */
struct exposures exposures_beyond(struct arena *arena, struct exposures exposures,
                                  struct exposures others);
/* All that either stands for, worst first. */
struct exposures exposures_united(struct arena *arena, struct exposures one,
                                  struct exposures other);

/* The target, and whether it is open only in part. */
const char *exposure_name(struct arena *arena, const struct exposure *exposure);
struct texts exposure_names(struct arena *arena, struct exposures exposures);
/* The first few texts and a count of the rest. */
const char *texts_in_brief(struct arena *arena, struct texts texts, const char *separator);
