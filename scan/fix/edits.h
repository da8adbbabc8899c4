/* Applies a remedy's edits to files. */
#pragma once

#include "scan/scan.h"

#include <jansson.h>

/* `scope` leads to the sandbox's own entry. `known` may be null; its "values" fill placeholders,
 * and "inherited" has what the file builds on. Null if the edit cannot be made in place. */
const struct tree *edit_apply(struct arena *arena, const struct tree *tree, struct texts scope,
                              const struct edit *edit, const json_t *known);
/* The entry of an edited file that `node` was in the original; or null. */
const struct node *node_in(struct arena *arena, const struct tree *tree, const struct node *node);

/* Each file as it stands, once it has been edited. */
struct editing {
    const struct scan *scan;
    struct arena *arena;
    ARRAY(const struct tree *) trees;
};

const struct tree *editing_current(const struct editing *editing, const struct tree *original);
/* These return false for a change that cannot be made in place, which is a null tree. */
bool editing_commit(struct editing *editing, const struct tree *tree);
bool editing_take_out(struct editing *editing, const struct risk *risk);
/* `entry` is in the original. */
bool editing_apply(struct editing *editing, const struct node *entry, const struct edit *edit,
                   const json_t *known);
