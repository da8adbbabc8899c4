#pragma once

#include <jansson.h>

/* The text with REDACTED in place of each value that looks like a real secret, for the caller to
 * free. Lines keep their numbers. `found` gains {"line", "kind"} for each. */
char *redact(const char *text, json_t *found);
