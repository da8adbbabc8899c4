#pragma once

#include "common/support/array.h"

/* Runs a build script in `folder`, keeping the progress line alive. If it fails, the error quotes
 * the lines of its output that say why. */
int recipe_run(struct texts argv, const char *folder, struct error *err);
