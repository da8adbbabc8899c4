/* Changes one entry of a user's file, and leaves its comments, order and line endings alone. Each
 * function returns the changed file, parsed again; or null if the entry is written in a way that
 * cannot be changed in place, such as through an alias. */
#pragma once

#include "common/trees/tree.h"

#include <jansson.h>

/* `keys` lead from the root to the entry. Maps that are missing on the way are added. */
const struct tree *tree_set(struct arena *arena, const struct tree *tree, struct texts keys,
                            const json_t *value);
/* Adds an item to a list, which may be missing; in a unit, one more line with that key. */
const struct tree *tree_append(struct arena *arena, const struct tree *tree, struct texts keys,
                               const json_t *item);
const struct tree *tree_replace(struct arena *arena, const struct node *node, const json_t *value);
/* In YAML, a list or a map goes with its last entry. */
const struct tree *tree_remove_node(struct arena *arena, const struct node *node);
/* The entry, or null. */
const struct node *tree_find(const struct tree *tree, struct texts keys);
/* The keys that lead to a node. */
struct texts node_keys(struct arena *arena, const struct node *node);
