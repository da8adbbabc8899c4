#pragma once

#include "common/error.h"

#include <jansson.h>

/* Runs a build script in `folder`, keeping the progress line alive. If it fails, the error quotes
 * the lines of its output that say why. */
int recipe_run(const json_t *argv, const char *folder, struct error *err);
