#include "common/trees/parsers.h"

#include "common/support/text.h"

#include <stdio.h>
#include <string.h>

const char *const syntax_names[] = {"json", "yaml", "toml", "unit", "shell", NULL};

const struct tree *tree_parse(struct arena *arena, const char *name, enum syntax syntax,
                              const char *bytes, size_t size, struct error *err)
{
    char *text = memcpy(arena_alloc(arena, size + 1), bytes, size);
    struct tree *tree =
        ARENA_NEW(arena, (struct tree){arena_text(arena, name), text, syntax, NULL, {0}});
    int outcome = syntax == SYNTAX_JSON   ? parse_json_tree(arena, tree, size, err)
                  : strlen(text) != size  ? fail_input(err, "%s:1: save this file as UTF-8", name)
                  : syntax == SYNTAX_YAML ? parse_yaml_tree(arena, tree, err)
                  : syntax == SYNTAX_TOML ? parse_toml_tree(arena, tree, err)
                  : syntax == SYNTAX_UNIT ? parse_unit_tree(arena, tree, err)
                                          : parse_shell_tree(arena, tree);
    return outcome < 0 ? NULL : tree;
}

struct node *node_add(struct arena *arena, struct tree *tree, struct node *parent)
{
    struct node *node = ARENA_NEW(
        arena, (struct node){.key = "", .text = "", .line = 1, .parent = parent, .tree = tree});
    if (parent)
        APPEND(arena, parent->children, node);
    else
        tree->root = node;
    return node;
}

const struct node *node_child(const struct node *node, const char *key)
{
    const struct node *found = NULL;
    FOR_EACH (child, node_children(node))
        if (node->kind == NODE_MAP && text_equal(child->key, key))
            found = child;
    return found;
}

const struct node *node_at(const struct node *node, const char *place)
{
    AUTO_FREE char *keys = text_copy(place);
    char *rest = keys;
    for (const char *key; (key = strsep(&rest, "/")) && *key;)
        node = node_child(node, key);
    return node;
}

const char *node_text(const struct node *node, const char *place)
{
    const struct node *found = node_at(node, place);
    return found ? found->text : "";
}

struct nodes node_children(const struct node *node)
{
    return node ? node->children : (struct nodes){0};
}

struct nodes node_items(struct arena *arena, const struct node *node)
{
    struct nodes alone = {0};
    if (!node || node->kind == NODE_LIST)
        return node_children(node);
    if (node->kind == NODE_MAP || *node->text)
        APPEND(arena, alone, node);
    return alone;
}

static void add_leaves(struct arena *arena, struct nodes *leaves, const struct node *node)
{
    if (node && node->kind == NODE_TEXT)
        APPEND(arena, *leaves, node);
    FOR_EACH (child, node_children(node))
        add_leaves(arena, leaves, child);
}

struct nodes node_leaves(struct arena *arena, const struct node *node)
{
    struct nodes leaves = {0};
    add_leaves(arena, &leaves, node);
    return leaves;
}

const char *node_words(struct arena *arena, const struct node *node)
{
    struct texts words = {0};
    struct nodes leaves = node_leaves(arena, node);
    FOR_EACH (leaf, leaves)
        APPEND(arena, words, leaf->text);
    return texts_join(arena, words, " ");
}

int node_fail(const struct node *node, struct error *err, const char *format, ...)
{
    char problem[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    return fail_input(err, "%s:%lld: %s", node->tree->name, node->line, problem);
}
