/* `{name}` placeholders. `${name}` belongs to the shell and is left alone. */
#pragma once

#include "common/support/buffer.h"

#include <jansson.h>

/* A filled text is cut off here, at twice the longest script that the verifier's kernel starts. */
#define TEMPLATE_LIMIT (256 * KIB)

/* Replaces each placeholder that `values` has a string for, in one pass. The caller frees it. */
char *template_fill(const char *text, const json_t *values);
/* A new copy of `value` with every string in it filled. A string that is only a placeholder takes
 * that value whole, so that it can stand for a number or a list. */
json_t *template_fill_all(const json_t *value, const json_t *values);

/* The names of the placeholders in every string of `value`, as a new array. */
json_t *template_names(const json_t *value);
bool template_uses(const json_t *value, const char *name);
