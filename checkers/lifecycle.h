/* What became of the start of a scanned set-up, by its launcher's own words. */
#pragma once

#include "common/model/evidence.h"

/* Adds each lifecycle command that failed and was passed over, by its key, with its last words. */
void lifecycle_take_failures(struct arena *arena, const struct evidence *evidence,
                             struct pairs *failures);
/* If the first launcher failed before there was any sign of its runner: a sentence with its last
 * words, and the line that they point to. Otherwise null. */
const char *lifecycle_failed_launch(struct arena *arena, const struct evidence *evidence,
                                    const struct scanned *scanned);
