#pragma once

#include "common/model/inputs.h"

/* The text with REDACTED in place of each value that looks like a real secret. Lines keep their
 * numbers. `found` gains an item for each. */
const char *redact(struct arena *arena, const char *text, struct redactions *found);
