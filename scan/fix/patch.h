/* Writes changed files as a patch for `git apply`. */
#pragma once

#include "common/support/array.h"

/* `files` are by their names from the folder `root` of this machine. The patch names them from the
 * top of its repository. Null with an error. */
const char *patch_make(struct arena *arena, const char *root, struct pairs files,
                       struct error *err);
