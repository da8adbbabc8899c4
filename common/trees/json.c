/* jansson gives the values. Their places come from walking the same text beside them. */
#include "common/trees/parsers.h"

#include "common/formats/document.h"
#include "common/support/json.h"

#include <string.h>

#define BLANKS " \t\r\n"

struct walk {
    struct arena *arena;
    struct tree *tree;
    const char *text; /* with comments and trailing commas blanked */
    size_t at;
    long long line;
};

static void skip(struct walk *walk, const char *characters)
{
    for (size_t left = strspn(walk->text + walk->at, characters); left; left--)
        walk->line += walk->text[walk->at++] == '\n';
}

static void skip_scalar(struct walk *walk)
{
    const char *at = walk->text + walk->at;
    walk->at += *at == '"' ? (size_t)(document_skip_string(at) - at) : strcspn(at, BLANKS ",]}");
}

static void take(struct walk *walk, struct node *parent, const char *key, const json_t *value)
{
    skip(walk, BLANKS ",");
    struct node *node = node_add(walk->arena, walk->tree, parent);
    node->line = walk->line;
    node->start = walk->at;
    if (key) {
        node->key = arena_text(walk->arena, key);
        skip_scalar(walk);
        skip(walk, BLANKS ":");
    }
    node->value = walk->at;
    node->kind = json_is_object(value) ? NODE_MAP : json_is_array(value) ? NODE_LIST : NODE_TEXT;
    node->is_flow = node->kind != NODE_TEXT;
    node->is_string = json_is_string(value);
    if (node->is_flow) {
        walk->at++;
        EACH_MEMBER (name, member, value)
            take(walk, node, name, member);
        EACH (item, value)
            take(walk, node, NULL, item);
        skip(walk, BLANKS);
        walk->at++;
    } else {
        skip_scalar(walk);
    }
    node->end = walk->at;
    if (node->is_string)
        node->text = arena_text(walk->arena, text_of(value));
    else if (!node->is_flow && !json_is_null(value))
        node->text = arena_format(walk->arena, "%.*s", (int)(node->end - node->value),
                                  walk->text + node->value);
}

int parse_json_tree(struct arena *arena, struct tree *tree, size_t size, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    if (document_parse(&document, tree->name, tree->text, size, err) < 0)
        return -1;
    if (strlen(tree->text) != size)
        tree->text = arena_text(arena, buffer_text(&document.text));
    take(&(struct walk){arena, tree, buffer_text(&document.text), 0, 1}, NULL, NULL, document.root);
    return 0;
}
