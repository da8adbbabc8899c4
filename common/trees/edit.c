#include "common/trees/edit.h"

#include "common/formats/schema.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <string.h>

#define PLAIN_YAML "^[A-Za-z/.][A-Za-z0-9_./:,=-]*[A-Za-z0-9_/]$"
#define YAML_WORDS "^(true|false|null|yes|no|on|off)$"

static size_t line_start(const char *text, size_t at)
{
    while (at && text[at - 1] != '\n')
        at--;
    return at;
}

/* Before the line's ending. A YAML block of text ends after its own. */
static size_t line_end(const char *text, size_t at)
{
    at -= at && text[at - 1] == '\n';
    at -= at && text[at - 1] == '\r';
    return at + strcspn(text + at, "\r\n");
}

static const char *indent_of(struct arena *arena, const struct node *node)
{
    const char *line = node->tree->text + line_start(node->tree->text, node->start);
    return arena_format(arena, "%.*s", (int)strspn(line, " \t"), line);
}

static const char *with_lines_as(struct arena *arena, const char *text, const char *ending)
{
    return texts_join(arena, texts_split(arena, text, "\n"), ending);
}

static const struct tree *splice(struct arena *arena, const struct tree *tree, size_t from,
                                 size_t to, const char *put)
{
    struct error ignored;
    const char *text = arena_format(
        arena, "%.*s%s%s", (int)from, tree->text,
        with_lines_as(arena, put, strstr(tree->text, "\r\n") ? "\r\n" : "\n"), tree->text + to);
    return tree_parse(arena, tree->name, tree->syntax, text, strlen(text), &ignored);
}

/* JSON is also how TOML writes texts and lists, and YAML anything in brackets. */
static const char *on_one_line(struct arena *arena, enum syntax syntax, const json_t *value)
{
    bool is_bare = json_is_string(value) &&
                   (syntax == SYNTAX_UNIT ||
                    (syntax == SYNTAX_YAML && pattern_matches(PLAIN_YAML, text_of(value)) &&
                     !pattern_matches(YAML_WORDS, text_of(value))));
    return is_bare ? text_of(value) : arena_adopt(arena, must(json_dumps(value, JSON_ENCODE_ANY)));
}

/* What follows a key's colon in a YAML block. */
static const char *as_block(struct arena *arena, const json_t *value, const char *indent)
{
    const char *deeper = arena_format(arena, "%s  ", indent);
    const char *block = "";
    EACH (item, value)
        block =
            arena_format(arena, "%s\n%s- %s", block, deeper, on_one_line(arena, SYNTAX_YAML, item));
    EACH_MEMBER (key, member, value)
        block =
            arena_format(arena, "%s\n%s%s:%s", block, deeper, key, as_block(arena, member, deeper));
    return *block ? block : arena_format(arena, " %s", on_one_line(arena, SYNTAX_YAML, value));
}

static const struct node *last_own_child(const struct node *node)
{
    const struct node *last = NULL;
    FOR_EACH (child, node->children)
        if (!child->is_borrowed && child->parent == node)
            last = child;
    return last;
}

/* The comma goes before any comment on the last entry's line, and the new entry after it. */
static const struct tree *add_in_brackets(struct arena *arena, const struct node *holder,
                                          const char *key, const json_t *value)
{
    const struct tree *tree = holder->tree;
    const struct node *last = last_own_child(holder);
    const char *entry = arena_format(
        arena, "%s%s",
        key ? arena_format(arena, tree->syntax == SYNTAX_TOML ? "%s = " : "\"%s\": ", key) : "",
        on_one_line(arena, SYNTAX_JSON, value));
    if (!last)
        return splice(arena, tree, holder->value + 1, holder->value + 1, entry);
    size_t end = line_end(tree->text, last->end);
    if (end >= holder->end)
        return splice(arena, tree, last->end, last->end, arena_format(arena, ", %s", entry));
    const char *rest = arena_format(arena, "%.*s", (int)(end - last->end), tree->text + last->end);
    bool has_comma = rest[strspn(rest, " \t")] == ',';
    return splice(arena, tree, last->end, end,
                  arena_format(arena, "%s%s\n%s%s%s", has_comma ? "" : ",", rest,
                               indent_of(arena, last), entry, has_comma ? "," : ""));
}

static const struct tree *add_line_after(struct arena *arena, const struct tree *tree, size_t at,
                                         const char *line)
{
    at = line_end(tree->text, at);
    return splice(arena, tree, at, at, arena_format(arena, "\n%s", line));
}

/* A new table goes at the end, and a key beside the last one of its table. */
static const struct tree *add_to_table(struct arena *arena, const struct node *table,
                                       const char *key, const json_t *value)
{
    const struct tree *tree = table->tree;
    if (json_is_object(value)) {
        struct texts keys = node_keys(arena, table);
        APPEND(arena, keys, key);
        const char *lines = arena_format(arena, "\n[%s]", texts_join(arena, keys, "."));
        EACH_MEMBER (name, member, value)
            lines = arena_format(arena, "%s\n%s = %s", lines, name,
                                 on_one_line(arena, SYNTAX_TOML, member));
        return add_line_after(arena, tree, strlen(tree->text), lines);
    }
    const char *line = arena_format(arena, "%s = %s", key, on_one_line(arena, SYNTAX_TOML, value));
    const struct node *last = NULL;
    FOR_EACH (child, table->children)
        if (child->kind == NODE_TEXT || child->is_flow)
            last = child;
    if (!last && !table->parent)
        return splice(arena, tree, 0, 0, arena_format(arena, "%s\n", line));
    return add_line_after(arena, tree, last ? last->end : table->start, line);
}

/* A null key adds to a list. */
static const struct tree *add_entry(struct arena *arena, const struct node *holder, const char *key,
                                    const json_t *value)
{
    const struct tree *tree = holder->tree;
    const struct node *last = last_own_child(holder);
    if (holder->is_borrowed || holder->kind != (key ? NODE_MAP : NODE_LIST))
        return NULL;
    if (holder->is_flow)
        return add_in_brackets(arena, holder, key, value);
    if (tree->syntax == SYNTAX_TOML)
        return key ? add_to_table(arena, holder, key, value) : NULL;
    if (tree->syntax == SYNTAX_UNIT)
        return add_line_after(
            arena, tree, holder->end,
            arena_format(arena, "%s=%s", key, on_one_line(arena, SYNTAX_UNIT, value)));
    if (!last)
        return NULL;
    const char *indent = indent_of(arena, last);
    return add_line_after(
        arena, tree, last->end,
        key ? arena_format(arena, "%s%s:%s", indent, key, as_block(arena, value, indent))
            : arena_format(arena, "%s- %s", indent, on_one_line(arena, SYNTAX_YAML, value)));
}

const struct node *tree_find(const struct tree *tree, struct texts keys)
{
    const struct node *node = tree->root;
    FOR_EACH (key, keys)
        node = node_child(node, key);
    return node;
}

struct texts node_keys(struct arena *arena, const struct node *node)
{
    struct texts keys = node->parent ? node_keys(arena, node->parent) : (struct texts){0};
    if (node->parent)
        APPEND(arena, keys, node->key);
    return keys;
}

const struct tree *tree_replace(struct arena *arena, const struct node *node, const json_t *value)
{
    const struct tree *tree = node->tree;
    if (node->is_borrowed || !node->parent)
        return NULL;
    if (tree->syntax != SYNTAX_YAML || node->parent->is_flow || node->parent->kind != NODE_MAP)
        return splice(
            arena, tree, node->value, node->end,
            on_one_line(arena, node->parent->is_flow ? SYNTAX_JSON : tree->syntax, value));
    return splice(
        arena, tree, node->start, node->end - (tree->text[node->end - 1] == '\n'),
        arena_format(arena, "%s:%s", node->key, as_block(arena, value, indent_of(arena, node))));
}

const struct tree *tree_set(struct arena *arena, const struct tree *tree, struct texts keys,
                            const json_t *value)
{
    const struct node *node = tree_find(tree, keys);
    if (node && !node->is_borrowed)
        return tree_replace(arena, node, value);
    struct texts above = {keys.items, keys.count - 1};
    const char *key = keys.items[above.count];
    const struct node *holder = tree_find(tree, above);
    json_auto_t *map = pack_value("{s:O}", key, value);
    const struct tree *changed =
        holder ? add_entry(arena, holder, key, value) : tree_set(arena, tree, above, map);
    return changed && tree_find(changed, keys) ? changed : NULL;
}

const struct tree *tree_append(struct arena *arena, const struct tree *tree, struct texts keys,
                               const json_t *item)
{
    const struct node *list = tree_find(tree, keys);
    struct nodes items = node_items(arena, list);
    json_auto_t *whole = json_array();
    if (FIND(items, text, on_one_line(arena, SYNTAX_UNIT, item)) && tree->syntax != SYNTAX_JSON)
        return tree;
    if (tree->syntax == SYNTAX_UNIT)
        return list ? add_entry(arena, list->parent, list->key, item)
                    : tree_set(arena, tree, keys, item);
    if (list && list->kind != NODE_TEXT)
        return add_entry(arena, list, NULL, item);
    FOR_EACH (lone, items)
        push(whole, make_text(lone->text));
    json_array_append(whole, (json_t *)item);
    return tree_set(arena, tree, keys, whole);
}

/* Only blanks, or a YAML item's dash, stand before it. */
static bool starts_line(const struct node *node)
{
    size_t start = line_start(node->tree->text, node->start);
    return start + strspn(node->tree->text + start, " \t-") >= node->start;
}

static const struct tree *remove_lines(struct arena *arena, const struct node *node)
{
    const char *text = node->tree->text;
    size_t end = line_end(text, node->end);
    end += text[end] == '\r';
    return splice(arena, node->tree, line_start(text, node->start), end + (text[end] == '\n'), "");
}

/* The last entry has no comma of its own, so the one before it goes too. */
static const struct tree *remove_from_brackets(struct arena *arena, const struct node *node)
{
    const struct tree *tree = node->tree;
    const char *text = tree->text;
    size_t place = POSITION(node->parent->children, node);
    const struct node *before = place ? node->parent->children.items[place - 1] : NULL;
    size_t after = node->end + strspn(text + node->end, " \t");
    bool has_comma = text[after] == ',';
    after += has_comma ? 1 + strspn(text + after + 1, " \t") : 0;
    bool is_alone = starts_line(node) && strchr("\r\n/#", text[after]);
    if (!is_alone && !has_comma && before && !starts_line(node))
        return splice(arena, tree, before->end, node->end, "");
    const struct tree *changed =
        is_alone ? remove_lines(arena, node) : splice(arena, tree, node->start, after, "");
    return changed && !has_comma && before && text[before->end] == ','
               ? splice(arena, changed, before->end, before->end + 1, "")
               : changed;
}

const struct tree *tree_remove_node(struct arena *arena, const struct node *node)
{
    if (node->is_borrowed || !node->parent)
        return NULL;
    if (node->parent->is_flow)
        return remove_from_brackets(arena, node);
    if (node->tree->syntax == SYNTAX_YAML && node->parent->children.count == 1)
        return tree_remove_node(arena, node->parent);
    return starts_line(node) ? remove_lines(arena, node) : NULL;
}
