#include "scan/fix/edits.h"

#include "common/formats/codec.h"
#include "common/formats/schema.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/trees/edit.h"

const struct node *node_in(struct arena *arena, const struct tree *tree, const struct node *node)
{
    if (!node->parent)
        return tree->root;
    const struct node *parent = node_in(arena, tree, node->parent);
    bool is_only_one = *node->key && tree->syntax != SYNTAX_UNIT;
    FOR_EACH (child, node_children(parent))
        if (text_equal(child->key, node->key) &&
            (is_only_one || (*node->key && node->kind == NODE_MAP) ||
             text_equal(node_words(arena, child), node_words(arena, node))))
            return child;
    return NULL;
}

static const struct tree *remove_matching(struct arena *arena, const struct tree *tree,
                                          struct texts keys, const char *pattern)
{
    const struct node *node = tree ? tree_find(tree, keys) : NULL;
    if (!node)
        return tree;
    if (!*pattern)
        return tree_remove_node(arena, node);
    FOR_EACH (item, node->children) {
        if (pattern_matches(pattern, item->text))
            return remove_matching(arena, tree_remove_node(arena, item), keys, pattern);
        /* A flag and its value may be two items. */
        const struct node *flag = item_at ? node->children.items[item_at - 1] : NULL;
        if (!flag || !pattern_matches("^--?[a-z-]+$", flag->text) ||
            !pattern_matches(pattern, arena_format(arena, "%s=%s", flag->text, item->text)))
            continue;
        tree = tree_remove_node(arena, item);
        tree = tree ? tree_remove_node(arena, tree_find(tree, keys)->children.items[item_at - 1])
                    : NULL;
        return remove_matching(arena, tree, keys, pattern);
    }
    return tree;
}

const struct tree *edit_apply(struct arena *arena, const struct tree *tree, struct texts scope,
                              const struct edit *edit, const json_t *known)
{
    struct texts keys = *edit->place == '/' ? (struct texts){0} : *texts_copy(arena, &scope);
    struct texts own = texts_split(arena, edit->place + (*edit->place == '/'), "/");
    FOR_EACH (key, own)
        APPEND(arena, keys, key);
    if (edit->kind == EDIT_REMOVE)
        return remove_matching(arena, tree, keys, edit->matches);
    const struct node *node = tree_find(tree, keys);
    const json_t *inherited = get_at(get_member(known, "inherited"), edit->place);
    const char *now = node ? node->text : text_of(inherited);
    json_t *value = arena_keep(
        arena, template_fill_all(verbatim_value(edit->value), get_member(known, "values")));
    if (edit->kind == EDIT_APPEND)
        return json_is_string(value) && FIND(node_children(node), text, text_of(value))
                   ? tree
                   : tree_append(arena, tree, keys, value);
    if (edit->kind != EDIT_SET && node && node->kind != NODE_TEXT)
        return NULL;
    if (edit->kind == EDIT_EXTEND && *now)
        value = arena_keep(arena, make_format("%s %s", now, text_of(value)));
    if (edit->kind == EDIT_CHAIN && *now)
        value = arena_keep(arena, make_format("%s; %s", now, text_of(value)));
    if (node ? json_is_string(value) && text_equal(now, text_of(value))
             : json_equal(inherited, value))
        return tree;
    /* What a map already has stays. */
    if (node && node->kind == NODE_MAP && json_is_object(value)) {
        APPEND(arena, keys, "");
        EACH_MEMBER (key, member, value) {
            keys.items[keys.count - 1] = key;
            tree = tree ? tree_set(arena, tree, keys, member) : NULL;
        }
        return tree;
    }
    return tree_set(arena, tree, keys, value);
}

const struct tree *editing_current(const struct editing *editing, const struct tree *original)
{
    const struct tree *tree = FIND(editing->trees, name, original->name);
    return tree ? tree : original;
}

bool editing_commit(struct editing *editing, const struct tree *tree)
{
    size_t at = tree ? POSITION(editing->trees, FIND(editing->trees, name, tree->name)) : 0;
    if (tree && at < editing->trees.count)
        editing->trees.items[at] = tree;
    else if (tree)
        APPEND(editing->arena, editing->trees, tree);
    return tree != NULL;
}

bool editing_take_out(struct editing *editing, const struct risk *risk)
{
    struct arena *arena = editing->arena;
    const struct tree *tree = editing_current(editing, risk->node->tree);
    const struct node *node = node_in(arena, tree, risk->node);
    if (!node)
        return true;
    size_t at = POSITION(node->parent->children, node);
    tree = tree_remove_node(arena, node);
    if (tree && risk->follows_flag)
        tree = tree_remove_node(arena,
                                node_in(arena, tree, risk->node->parent)->children.items[at - 1]);
    return editing_commit(editing, tree);
}

bool editing_apply(struct editing *editing, const struct node *entry, const struct edit *edit,
                   const json_t *known)
{
    return editing_commit(editing, edit_apply(editing->arena, editing_current(editing, entry->tree),
                                              node_keys(editing->arena, entry), edit, known));
}
