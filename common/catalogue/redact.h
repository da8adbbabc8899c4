#pragma once

#include "common/catalogue/privacy.h"
#include "common/model/inputs.h"

/* The text with REDACTED in place of each value that looks like a real secret. Lines keep their
 * numbers. `found` gains an item for each. */
const char *redact(struct arena *arena, const char *text, struct redactions *found);
/* Puts a stand-in for each such value in a loaded profile's commands and rules, and learns those
 * in its files. */
void redact_profile(struct privacy *privacy, json_t *profile);
