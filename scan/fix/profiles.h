/* The profiles of a `run` as set-ups that `fix` can change. Their files are named as if the current
 * folder were the workspace. */
#pragma once

#include "results/review.h"
#include "scan/scan.h"

/* A user's profile is changed in its file, and a shipped one gets a new file that extends it. Their
 * new ids go in `renamed`. */
int profiles_as_setups(struct scan *scan, const struct review *review, struct texts selected,
                       struct pairs *renamed);
/* Has the selection name copies of the profiles, with these changed files. */
int profiles_stage(struct scan *scan, struct pairs files, struct selection_request *selection);
