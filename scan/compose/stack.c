/* Lays files over each other, with what they include and extend. */
#include "scan/compose/compose.h"

#include <string.h>

/* A later file adds to these even where it writes one text. It replaces a command. */
#define ADDS_UP "^(env_file|label_file|dns|dns_search|tmpfs)$"
#define IS_REPLACED "^(command|entrypoint)$"
enum { FILE_LIMIT = 40, SERVICE_LIMIT = 50 };

const struct node *service_entry(const struct service *service, const char *key)
{
    const struct node *found = NULL;
    FOR_EACH (entry, service->entries)
        found = text_equal(entry->node->key, key) ? entry->node : found;
    return found;
}

struct entries service_items(struct arena *arena, const struct service *service, const char *key)
{
    struct entries items = {0};
    FOR_EACH (entry, service->entries) {
        struct nodes nodes =
            entry->node->kind == NODE_TEXT ? node_items(arena, entry->node) : entry->node->children;
        FOR_EACH (node, nodes)
            if (text_equal(entry->node->key, key) && !text_equal(node->key, "<<"))
                APPEND(arena, items, ARENA_NEW(arena, (struct entry){node, entry->base}));
    }
    return items;
}

/* What a merge key brought has its own parent, beneath the map that it was merged into. */
static const char *section_of(const struct node *node)
{
    const struct node *holder = node->parent;
    while (holder->parent->parent)
        holder = holder->parent;
    return holder->key;
}

const struct entry *stack_resource(const struct stack *stack, const char *section, const char *name)
{
    const struct entry *found = NULL;
    FOR_EACH (entry, stack->resources)
        if (text_equal(entry->node->key, name) && text_equal(section_of(entry->node), section) &&
            (!found || entry->node->children.count || entry->node->tag))
            found = entry;
    return found;
}

static bool is_reset(const struct node *node)
{
    return text_equal(node->tag, "!reset");
}

static bool drops_earlier(const struct node *node)
{
    return is_reset(node) || text_equal(node->tag, "!override");
}

static void add_entry(struct arena *arena, struct service *service, const struct node *node,
                      const char *base)
{
    struct entries earlier = service->entries;
    bool replaces = drops_earlier(node) || pattern_matches(IS_REPLACED, node->key) ||
                    (node->is_string && !pattern_matches(ADDS_UP, node->key));
    service->entries = (struct entries){0};
    FOR_EACH (entry, earlier)
        if (!replaces || !text_equal(entry->node->key, node->key))
            APPEND(arena, service->entries, entry);
    if (!is_reset(node) && (node->kind != NODE_TEXT || node->is_string))
        APPEND(arena, service->entries, ARENA_NEW(arena, (struct entry){node, base}));
}

/* An empty file stands in for one that was not copied. */
static const struct tree *take_named(struct stack *stack, const struct node *entry,
                                     const struct node *name, const char *base, int *result)
{
    struct reading *reading = stack->reading;
    const char *path =
        path_from(stack->arena, base, variables_fill(reading, name, name->text, USE_SOURCE));
    if (project_file(reading->scan->project, path)) {
        const struct tree *tree = reading->setup->trees.count < FILE_LIMIT
                                      ? reading_take(reading, path, SYNTAX_YAML)
                                      : NULL;
        if (!tree && reading->setup->trees.count >= FILE_LIMIT)
            node_fail(name, reading->scan->err, "more files are named than the limit of %d",
                      FILE_LIMIT);
        *result = tree ? 0 : -1;
        return tree;
    }
    bool is_remote = pattern_matches("://|^git@", name->text);
    DIFFERS(reading, DIFFERS_IN_FILE, "%s names %s, which was not read; pass it with --include.",
            node_place(stack->arena, name), is_remote ? "a remote file" : name->text);
    if (!is_remote)
        reading_place(reading, path,
                      text_equal(entry->key, "extends")
                          ? arena_format(stack->arena, "services: {\"%s\": {}}\n",
                                         node_text(entry, "service"))
                          : "services: {}\n");
    return NULL;
}

static int add_part(struct stack *stack, struct service *service, const struct node *node,
                    const char *base, int depth)
{
    struct reading *reading = stack->reading;
    const struct node *extends = node_child(node, "extends");
    const struct node *file = node_child(extends, "file");
    const struct node *name =
        node_child(extends, "service") ? node_child(extends, "service") : extends;
    int result =
        depth > FILE_LIMIT ? node_fail(node, reading->scan->err, "the service extends itself") : 0;
    const struct tree *tree =
        file && result == 0 ? take_named(stack, extends, file, base, &result) : node->tree;
    const struct node *parent =
        extends && tree ? node_child(node_child(tree->root, "services"),
                                     variables_fill(reading, name, name->text, USE_OTHER))
                        : NULL;
    if (result < 0 ||
        (parent && add_part(stack, service, parent,
                            file ? path_parent(stack->arena, tree_path(reading->scan, tree)) : base,
                            depth + 1) < 0))
        return -1;
    FOR_EACH (entry, node->children)
        if (!text_equal(entry->key, "<<") && entry != extends)
            add_entry(stack->arena, service, entry, base);
    return 0;
}

static void remove_service(struct stack *stack, const char *name)
{
    size_t kept = 0;
    FOR_EACH (service, stack->services)
        if (!text_equal(service->name, name))
            stack->services.items[kept++] = service;
    stack->services.count = kept;
}

static int add_service(struct stack *stack, const struct node *node, const char *base)
{
    if (drops_earlier(node))
        remove_service(stack, node->key);
    if (is_reset(node) || text_equal(node->key, "<<"))
        return 0;
    struct service *service = FIND(stack->services, name, node->key);
    if (!pattern_matches("^[A-Za-z0-9._][A-Za-z0-9._-]*$", node->key) ||
        stack->services.count >= SERVICE_LIMIT)
        return node_fail(node, stack->reading->scan->err,
                         "a service's name has letters, digits, dots, underscores and dashes, "
                         "starts with no dash, and there are at most %d",
                         SERVICE_LIMIT);
    if (!service)
        APPEND(stack->arena, stack->services,
               service =
                   ARENA_NEW(stack->arena, (struct service){.name = node->key, .node = node}));
    return add_part(stack, service, node, base, 0);
}

static int take_file(struct stack *stack, const struct tree *tree, const char *base);

/* Its files have their paths from the folder of the first, which may have its own variables. */
static int take_include(struct stack *stack, const struct node *entry, const char *base)
{
    struct arena *arena = stack->arena;
    struct reading *reading = stack->reading;
    const struct node *folder = node_child(entry, "project_directory");
    const char *own =
        folder ? path_from(arena, base, variables_fill(reading, folder, folder->text, USE_SOURCE))
               : NULL;
    struct nodes names =
        node_items(arena, entry->kind == NODE_MAP ? node_child(entry, "path") : entry);
    struct nodes settings = node_items(arena, node_child(entry, "env_file"));
    FOR_EACH (file, settings) {
        const char *path =
            path_from(arena, base, variables_fill(reading, file, file->text, USE_SOURCE));
        variables_define(reading, path);
        reading_place(reading, path, "");
    }
    FOR_EACH (name, names) {
        int result = 0;
        const struct tree *included = take_named(stack, entry, name, base, &result);
        own = own || !included ? own : path_parent(arena, tree_path(reading->scan, included));
        if (included)
            variables_define(reading, path_from(arena, own, ".env"));
        if (result < 0 || (included && take_file(stack, included, own) < 0))
            return -1;
    }
    return 0;
}

static int take_file(struct stack *stack, const struct tree *tree, const char *base)
{
    const struct node *services = node_child(tree->root, "services");
    FOR_EACH (entry, node_children(node_child(tree->root, "include")))
        if (take_include(stack, entry, base) < 0)
            return -1;
    if (services && drops_earlier(services))
        stack->services.count = 0;
    else if (services && services->kind != NODE_MAP)
        return node_fail(services, stack->reading->scan->err, "services has to be a map of names");
    FOR_EACH (node, node_children(services))
        if (add_service(stack, node, base) < 0)
            return -1;
    FOR_EACH (section, tree->root->children)
        FOR_EACH (node, section->children)
            if (pattern_matches("^(volumes|networks|secrets|configs)$", section->key) &&
                !text_equal(node->key, "<<"))
                APPEND(stack->arena, stack->resources,
                       ARENA_NEW(stack->arena, (struct entry){node, base}));
    variables_take_all(stack->reading, node_child(tree->root, "name"), USE_OTHER);
    variables_take_all(stack->reading, tree->root, USE_NONE);
    reading_take_copying(stack->reading, node_child(tree->root, "x-sandsieve"));
    return 0;
}

int stack_read(struct stack *stack, struct texts files)
{
    const char *base = path_parent(stack->arena, FIRST(files));
    variables_define(stack->reading,
                     path_from(stack->arena, stack->reading->setup->folder, ".env"));
    variables_define(stack->reading, path_from(stack->arena, base, ".env"));
    FOR_EACH (file, files) {
        const struct tree *tree = reading_take(stack->reading, file, SYNTAX_YAML);
        if (!tree || take_file(stack, tree, base) < 0)
            return -1;
    }
    return 0;
}
