/* Builds a tree from libyaml's events, with aliases and merge keys expanded. */
#include "common/trees/parsers.h"

#include "common/formats/document.h"
#include "common/support/positions.h"
#include "common/support/text.h"

#include <string.h>
#include <yaml.h>

struct anchor {
    const char *name;
    const struct node *node;
};

struct reading {
    struct arena *arena;
    struct tree *tree;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t *offsets; /* libyaml counts characters */
    ARRAY(struct anchor *) anchors;
    long long entries;
    struct error *err;
};

static int refuse(const struct reading *reading, const char *problem)
{
    return fail_input(reading->err, "%s:%zu: %s", reading->tree->name,
                      reading->event.start_mark.line + 1, problem);
}

static int next_event(struct reading *reading)
{
    const yaml_parser_t *parser = &reading->parser;
    yaml_event_delete(&reading->event);
    if (yaml_parser_parse(&reading->parser, &reading->event))
        return 0;
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += reading->tree->text[i] == '\n';
    return fail_input(reading->err, "%s:%zu: not valid YAML: %s%s", reading->tree->name, line,
                      text_or(parser->problem, "it cannot be read"),
                      parser->error == YAML_READER_ERROR ? "; save the file as UTF-8" : "");
}

static int count_entry(struct reading *reading, int depth)
{
    if (depth > DOCUMENT_DEPTH_LIMIT)
        return refuse(reading,
                      arena_format(reading->arena, "nested deeper than the limit of %d levels",
                                   DOCUMENT_DEPTH_LIMIT));
    if (++reading->entries > DOCUMENT_ENTRY_LIMIT)
        return refuse(
            reading,
            arena_format(reading->arena,
                         "with its aliases expanded, more keys and items than the limit of %d",
                         DOCUMENT_ENTRY_LIMIT));
    return 0;
}

/* Gives `node` a copy of what is in `original`. */
static int borrow(struct reading *reading, struct node *node, const struct node *original,
                  int depth)
{
    node->original = original->original ? original->original : original;
    node->kind = original->kind;
    node->text = original->text;
    node->tag = original->tag;
    node->is_string = original->is_string;
    FOR_EACH (child, original->children) {
        struct node *copy = node_add(reading->arena, reading->tree, node);
        copy->key = child->key;
        copy->line = child->line;
        copy->is_borrowed = true;
        if (count_entry(reading, depth + 1) < 0 || borrow(reading, copy, child, depth + 1) < 0)
            return -1;
    }
    return 0;
}

/* A map's own keys come before those of its "<<", and of these the first before the rest. */
static void merge(struct reading *reading, struct node *map)
{
    struct nodes sources = node_items(reading->arena, node_child(map, "<<"));
    struct positions keys = {0};
    FOR_EACH (child, map->children)
        positions_add(reading->arena, &keys, child->key, child_at);
    FOR_EACH (source, sources) {
        FOR_EACH (child, source->children) {
            size_t next = map->children.count;
            if (positions_add(reading->arena, &keys, child->key, next) == next)
                APPEND(reading->arena, map->children, child);
        }
    }
}

static int take_value(struct reading *reading, struct node *node, int depth);

static int take_entry(struct reading *reading, struct node *parent, int depth)
{
    const yaml_event_t *event = &reading->event;
    struct node *node = node_add(reading->arena, reading->tree, parent);
    node->line = (long long)event->start_mark.line + 1;
    node->start = reading->offsets[event->start_mark.index];
    if (count_entry(reading, depth) < 0)
        return -1;
    if (!parent || parent->kind != NODE_MAP)
        return take_value(reading, node, depth);
    if (event->type != YAML_SCALAR_EVENT)
        return refuse(reading, "a key has to be plain text");
    const char *key = arena_text(reading->arena, (const char *)event->data.scalar.value);
    if (node_child(parent, key))
        return refuse(reading, arena_format(reading->arena, "\"%.80s\" is given twice", key));
    node->key = key;
    return next_event(reading) < 0 ? -1 : take_value(reading, node, depth);
}

static int take_children(struct reading *reading, struct node *node, int depth)
{
    const yaml_event_t *event = &reading->event;
    while (next_event(reading) == 0) {
        if (event->type != YAML_MAPPING_END_EVENT && event->type != YAML_SEQUENCE_END_EVENT) {
            if (take_entry(reading, node, depth + 1) < 0)
                return -1;
            node->end = node->children.items[node->children.count - 1]->end;
            continue;
        }
        if (node->is_flow)
            node->end = reading->offsets[event->end_mark.index];
        merge(reading, node);
        return 0;
    }
    return -1;
}

static int take_alias(struct reading *reading, struct node *node, int depth)
{
    const struct node *original = NULL;
    FOR_EACH (anchor, reading->anchors)
        if (text_equal(anchor->name, (const char *)reading->event.data.alias.anchor))
            original = anchor->node;
    return original ? borrow(reading, node, original, depth)
                    : refuse(reading, "this alias has no anchor before it");
}

/* Kubernetes and Compose take all of YAML 1.1's spellings of a truth value. */
static const char *plain_text(struct arena *arena, const char *text)
{
    static const struct pair truths[] = {{"true", "true"},   {"yes", "true"}, {"on", "true"},
                                         {"false", "false"}, {"no", "false"}, {"off", "false"}};
    for (size_t i = 0; i < COUNT(truths); i++)
        if (strcasecmp(text, truths[i].name) == 0)
            return truths[i].text;
    return arena_text(arena, text);
}

static int take_value(struct reading *reading, struct node *node, int depth)
{
    const yaml_event_t *event = &reading->event;
    node->value = reading->offsets[event->start_mark.index];
    node->end = reading->offsets[event->end_mark.index];
    if (event->type == YAML_ALIAS_EVENT)
        return take_alias(reading, node, depth);
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    const char *anchor =
        arena_text(reading->arena, (const char *)(is_scalar ? event->data.scalar.anchor
                                                  : is_map  ? event->data.mapping_start.anchor
                                                            : event->data.sequence_start.anchor));
    node->tag =
        arena_text(reading->arena, (const char *)(is_scalar ? event->data.scalar.tag
                                                  : is_map  ? event->data.mapping_start.tag
                                                            : event->data.sequence_start.tag));
    if (is_scalar) {
        const char *text = (const char *)event->data.scalar.value;
        bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
        node->is_string =
            !is_plain || (*text && !text_equal(text, "null") && !text_equal(text, "~"));
        node->text = !node->is_string ? ""
                     : is_plain       ? plain_text(reading->arena, text)
                                      : arena_text(reading->arena, text);
    } else {
        node->kind = is_map ? NODE_MAP : NODE_LIST;
        node->is_flow = is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                               : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        if (take_children(reading, node, depth) < 0)
            return -1;
    }
    if (anchor)
        APPEND(reading->arena, reading->anchors,
               ARENA_NEW(reading->arena, (struct anchor){anchor, node}));
    return 0;
}

static int take_stream(struct reading *reading, struct node *stream)
{
    const yaml_event_t *event = &reading->event;
    while (next_event(reading) == 0) {
        if (event->type == YAML_STREAM_END_EVENT)
            return 0;
        if (event->type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (next_event(reading) < 0)
            return -1;
        if (event->type == YAML_SCALAR_EVENT && !event->data.scalar.length)
            continue;
        if (take_entry(reading, stream, 0) < 0)
            return -1;
    }
    return -1;
}

int parse_yaml_tree(struct arena *arena, struct tree *tree, struct error *err)
{
    size_t first = text_starts(tree->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    size_t size = strlen(tree->text);
    struct reading reading = {.arena = arena, .tree = tree, .err = err};
    reading.offsets = arena_alloc(arena, (size + 1) * sizeof *reading.offsets);
    for (size_t i = first, characters = 0; i <= size; i++)
        if ((tree->text[i] & 0xc0) != 0x80)
            reading.offsets[characters++] = i;
    yaml_parser_initialize(&reading.parser);
    yaml_parser_set_input_string(&reading.parser, (const unsigned char *)tree->text, size);
    struct node *stream = node_add(arena, tree, NULL);
    int outcome = take_stream(&reading, stream);
    yaml_event_delete(&reading.event);
    yaml_parser_delete(&reading.parser);
    tree->documents = stream->children;
    if (stream->children.count == 1) {
        tree->root = stream->children.items[0];
        ((struct node *)tree->root)->parent = NULL;
    } else if (stream->children.count) {
        stream->kind = NODE_LIST;
    }
    return outcome;
}
