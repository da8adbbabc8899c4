/* What a scan's verdicts rest on, beside its plan: the program, and some of the project's files. */
#pragma once

#include "scan/scan.h"

/* A digest of the executable and its data folder. Null with an error. */
const char *program_digest(struct arena *arena, const char *executable, const char *data,
                           struct error *err);

/* Stores the basis of the run in `folder`, which was just made of this scan with this plan. A run
 * that another program began gets none, and neither does a shard. */
int basis_store(const struct scan *scan, const struct plan *plan, const char *folder,
                struct error *err);
/* Sentences on how the project differs from the basis of the run in `folder`. */
struct texts basis_changes(const struct scan *scan, const struct plan *plan, const char *folder,
                           const struct basis *then);
