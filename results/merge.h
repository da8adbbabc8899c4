#pragma once

#include "common/error.h"

#include <jansson.h>

/* Fills the new folder `out` with the whole plan and all the evidence of these shards' folders.
 * They must be complete, of one plan, each there once, and agree on the controls that they share.
 * Nothing is written otherwise. */
int merge_shards(const json_t *folders, const char *out, struct error *err);
