/* Temporary folders that do not outlast a killed run for long. */
#pragma once

#include "common/support/arena.h"
#include "common/support/error.h"

/* Makes a private folder with a short path, after removing any that killed runs have left. The
 * caller frees the path, and holds the folder's lock from now on. */
char *scratch_make(struct error *err);
/* An empty folder within such a one, which goes when the arena does. */
const char *scratch_for(struct arena *arena, struct error *err);
