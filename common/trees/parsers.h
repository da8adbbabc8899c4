/* One parser for each syntax. Each sets the tree's root, or returns -1 with an input error. */
#pragma once

#include "common/trees/tree.h"

int parse_json_tree(struct arena *arena, struct tree *tree, size_t size, struct error *err);
int parse_yaml_tree(struct arena *arena, struct tree *tree, struct error *err);
int parse_toml_tree(struct arena *arena, struct tree *tree, struct error *err);
int parse_unit_tree(struct arena *arena, struct tree *tree, struct error *err);
int parse_shell_tree(struct arena *arena, struct tree *tree);

/* A new, empty text: the last child of `parent`, or with none, the tree's root. */
struct node *node_add(struct arena *arena, struct tree *tree, struct node *parent);
