/* Checks documents against the suite's own JSON Schemas, which are compiled in. Only the keywords
 * that those schemas use are known; a "description" is shown as the fix. */
#pragma once

#include "common/formats/document.h"
#include "common/support/embedded.h"

/* Generated from the files in schemas/. */
extern const struct embedded_file embedded_schemas[];

/* The schema called NAME.schema.json. Borrowed; it lives as long as the process. */
const json_t *schema_named(const char *name);

int schema_check(const struct document *document, const char *name, struct error *err);
/* Gives each absent top-level member its "default". */
void schema_apply_defaults(json_t *object, const char *name);

/* Whether the text matches a POSIX extended regular expression. */
bool pattern_matches(const char *pattern, const char *text);
/* Where its first match starts, or null. */
const char *pattern_start(const char *pattern, const char *text);
/* Where a group of its first match starts, in any letter case; or null. The pattern has to be
 * valid. */
const char *pattern_group(const char *pattern, size_t group, const char *text, size_t *length);
