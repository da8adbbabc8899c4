/* What a reader has to know before anything else: that a run is only a shard, or is older. */
#pragma once

#include "common/releases.h"

#include <stdio.h>

/* A new array of sentences. */
json_t *notices_make(const json_t *plan, const struct release *release);
void notices_print(FILE *out, const json_t *notices);

/* How a payload of today's catalogue is out of date in this release, to follow "In that
 * catalogue,"; null if it is not. */
const char *outdated_how(const struct release *release, const char *payload);
