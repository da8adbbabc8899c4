/* What a run needs beyond its plan to be repeated: copies of its profiles' files and of the user's
 * own payload programs in inputs/, listed in inputs.json with a few facts about the host. */
#pragma once

#include "common/model/plan.h"
#include "common/support/buffer.h"

/* The plan's files still have their paths on this host. */
int inputs_keep(const char *folder, const struct plan *plan, struct error *err);

/* Reads the kept copy of the file with this digest into `out`, whose limit it sets. Returns 1 if
 * the copy is not the original, 0 if it is, and -1 if there is none. */
int inputs_read(const char *folder, const char *digest, struct buffer *out);
