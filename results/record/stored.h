/* What an earlier release found, where today's checkers do not find the same in its evidence. */
#pragma once

#include "common/model/record.h"

/* Puts the results that are stored in the folder, if any, in place of the derived ones that differ.
 * A breach that today's checkers prove stays. Returns for each trial whether the two agreed, or
 * null with an input error. */
const bool *record_restore(struct arena *arena, const char *folder, const struct plan *plan,
                           struct record *record, struct error *err);
