/* Declarations: what no test can show, in someone's word and with a source. */
#pragma once

#include "common/document.h"

/* A new reference to an object with the keys of declarations.schema.json, or null with an input
 * error. */
json_t *declarations_load(const char *path, struct error *err);

/* A new object of every topic -> its declaration for this profile, or null where it has none. The
 * profile's own entry counts before globs, and a later glob before an earlier one. */
json_t *declarations_for(const json_t *declarations, const char *profile);
