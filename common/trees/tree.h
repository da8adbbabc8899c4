/* A user's JSON, YAML, TOML, unit or shell file as one kind of tree, in which every entry knows its
 * line and its bytes. */
#pragma once

#include "common/support/array.h"

enum syntax { SYNTAX_JSON, SYNTAX_YAML, SYNTAX_TOML, SYNTAX_UNIT, SYNTAX_SHELL };
extern const char *const syntax_names[];

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct nodes {
    const struct node **items;
    size_t count;
};

struct node {
    enum node_kind kind;
    const char *key;  /* empty outside a map */
    const char *text; /* as written for a number; "true" or "false"; empty for null */
    const char *tag;  /* of YAML, such as "!reset"; may be null */
    bool is_string;
    bool is_flow;     /* it is written in brackets */
    bool is_borrowed; /* it comes from a YAML alias, so its bytes are elsewhere */
    long long line;
    size_t start, value, end; /* where its key and its value start, and where it ends */
    struct nodes children;
    const struct node *parent;
    const struct node *original; /* where an alias, or what it brought, is written out */
    const struct tree *tree;
};

struct tree {
    const char *name; /* for messages */
    const char *text;
    enum syntax syntax;
    const struct node *root;
    struct nodes documents; /* of YAML; where there are several, the root is a list of them */
};

/* Null, with an input error that names the line. */
const struct tree *tree_parse(struct arena *arena, const char *name, enum syntax syntax,
                              const char *bytes, size_t size, struct error *err);

/* All of these accept a null node, which has nothing in it. */
/* The last entry with this key. */
const struct node *node_child(const struct node *node, const char *key);
/* `place` is keys with slashes between them. */
const struct node *node_at(const struct node *node, const char *place);
const char *node_text(const struct node *node, const char *place);
struct nodes node_children(const struct node *node);
/* A list's items, or else the node alone. */
struct nodes node_items(struct arena *arena, const struct node *node);
/* Every text beneath it, or itself. */
struct nodes node_leaves(struct arena *arena, const struct node *node);
/* Those texts, with spaces between them. */
const char *node_words(struct arena *arena, const struct node *node);

int node_fail(const struct node *node, struct error *err, const char *format, ...) PRINTF_LIKE(3);
