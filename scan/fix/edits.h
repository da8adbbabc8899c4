/* Applies one of a remedy's edits to a file. */
#pragma once

#include "scan/kinds.h"

#include <jansson.h>

/* `scope` leads to the sandbox's own entry. `known` may be null; its "values" fill placeholders,
 * and "inherited" has what the file builds on. Null if the edit cannot be made in place. */
const struct tree *edit_apply(struct arena *arena, const struct tree *tree, struct texts scope,
                              const struct edit *edit, const json_t *known);
/* The entry of an edited file that `node` was in the original; or null. */
const struct node *node_in(struct arena *arena, const struct tree *tree, const struct node *node);
