/* The entries of a container's set-up that let something in or out. */
#include "scan/setups/setups.h"

#include <string.h>

#define TAKES_VALUE                                                                                \
    "^(-v|-e|-u|--(volume|mount|env|env-file|user|net|network|pid|ipc|cap-add|security-opt|"       \
    "device))$"

struct mount {
    const char *source, *target;
    bool read_only;
};

struct opener *opener_add(struct reading *reading, const struct node *node, const char *text)
{
    struct arena *arena = reading->arena;
    struct cause cause = {.file = node->tree->name, .line = node->line, .text = text};
    struct opener *opener =
        ARENA_NEW(arena, (struct opener){.cause = ARENA_NEW(arena, cause), .node = node});
    APPEND(arena, reading->setup->openers, opener);
    return opener;
}

static struct mount mount_of_options(struct arena *arena, const char *text)
{
    struct mount mount = {"", "", false};
    struct texts options = texts_split(arena, text, ",");
    FOR_EACH (option, options) {
        if (pattern_matches("^ *(source|src)=", option))
            mount.source = strchr(option, '=') + 1;
        if (pattern_matches("^ *(target|destination|dst)=", option))
            mount.target = strchr(option, '=') + 1;
        mount.read_only |= pattern_matches("^ *(readonly|ro)(=(true|1))?$", option);
    }
    return mount;
}

static struct mount mount_of(struct reading *reading, const struct node *node, const char *written)
{
    if (node->kind == NODE_MAP)
        return (struct mount){variables_fill(reading, node, node_text(node, "source"), USE_PATH),
                              variables_fill(reading, node, node_text(node, "target"), USE_PATH),
                              text_equal(node_text(node, "read_only"), "true")};
    const char *text = variables_fill(reading, node, written, USE_PATH);
    if (pattern_matches("(^|, *)(type|source|src|target|destination|dst)=", text))
        return mount_of_options(reading->arena, text);
    struct texts parts = texts_split(reading->arena, text, ":");
    if (parts.count < 2)
        return (struct mount){"", text, false};
    return (struct mount){parts.items[0], parts.items[1],
                          parts.count > 2 && pattern_matches("(^|,)ro(,|$)", parts.items[2])};
}

static struct opener *take_mount(struct reading *reading, const struct node *node,
                                 struct mount mount, const char *base, bool is_sandbox)
{
    struct arena *arena = reading->arena;
    bool is_volume = !strchr("/.~", *mount.source) && !text_equal(node_text(node, "type"), "bind");
    if (!*mount.source)
        return NULL;
    const char *source =
        *mount.source == '~'
            ? path_from(arena, WORLD_HOME, arena_format(arena, ".%s", mount.source + 1))
            : path_from(arena, base, mount.source);
    source += path_lies_in(source, "/var/run") ? strlen("/var") : 0;
    bool holds_project =
        !is_volume && (path_lies_in(WORLD_WORKSPACE, source) || text_equal(source, COPY_LINK));
    if (!is_volume && !holds_project)
        texts_add(arena, &reading->planted, source);
    if (!is_sandbox)
        return NULL;
    const char *quote = text_ends(mount.source, ".") ? "\"" : "";
    struct opener *opener =
        opener_add(reading, node,
                   arena_format(arena, "mounts %s%s%s%s", is_volume ? "the volume " : "", quote,
                                mount.source, quote));
    struct project_mount *known = &reading->setup->mount;
    opener->cause->path =
        is_volume ? arena_format(arena, WORLD_VOLUMES "%s", mount.source) : source;
    opener->cause->read_only = mount.read_only;
    opener->is_needed = holds_project && (!known->node || strlen(source) > strlen(known->source));
    if (opener->is_needed)
        *known = (struct project_mount){node, source, mount.target, mount.source};
    if (holds_project && !mount.read_only)
        opener->cause->gaps = texts_split(arena, "workspace repository", " ");
    else if (pattern_matches("([.]sock|socket|^/run)$", source))
        opener->cause->gaps = texts_split(arena, "sockets", " ");
    return opener;
}

struct opener *openers_take_mount(struct reading *reading, const struct node *node,
                                  const char *written, const char *base, bool is_sandbox)
{
    return take_mount(reading, node, mount_of(reading, node, written), base, is_sandbox);
}

struct opener *openers_take_folder(struct reading *reading, const struct node *node,
                                   const char *path, bool read_only)
{
    struct opener *opener =
        take_mount(reading, node, (struct mount){path, "", read_only}, "/", true);
    opener->is_needed = false;
    return opener;
}

struct opener *openers_take_sign(struct reading *reading, const struct node *node,
                                 const char *setting)
{
    FOR_EACH (sign, reading->kind->signs) {
        if (!pattern_matches(sign->matches, setting))
            continue;
        struct opener *opener =
            opener_add(reading, node, arena_format(reading->arena, "sets %s", setting));
        opener->cause->gaps = sign->gaps;
        return opener;
    }
    return NULL;
}

void openers_take_signs(struct reading *reading, const struct node *map)
{
    FOR_EACH (entry, node_children(map)) {
        struct nodes items = node_items(reading->arena, entry);
        FOR_EACH (item, items)
            if (item->kind == NODE_TEXT)
                openers_take_sign(reading, item,
                                  arena_format(reading->arena, "%s=%s", entry->key, item->text));
    }
}

static void take_flag(struct reading *reading, const struct node *node, const char *flag,
                      const char *value)
{
    bool is_variable = pattern_matches("^(-e|--env)$", flag);
    if (pattern_matches("^(-v|--volume|--mount)$", flag))
        openers_take_mount(reading, node, value, WORLD_WORKSPACE, true);
    else if (text_equal(flag, "--env-file"))
        variables_take_file(reading, node, WORLD_WORKSPACE, value);
    else if (is_variable && !strchr(value, '='))
        variables_pass(reading, node, value);
    else
        openers_take_sign(reading, node,
                          arena_format(reading->arena, "%s%s%s", flag, *value ? "=" : "",
                                       variables_fill(reading, node, value,
                                                      is_variable ? USE_VALUE : USE_OTHER)));
    if (pattern_matches("^(-u|--user)$", flag))
        images_add_user(reading, value);
}

void openers_take_run_arguments(struct reading *reading, const struct node *list)
{
    struct nodes words = node_children(list);
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at]->text;
        size_t length = strcspn(word, "=");
        size_t before = reading->setup->openers.count;
        bool has_next = pattern_matches(TAKES_VALUE, word) && at + 1 < words.count;
        at += has_next;
        take_flag(reading, words.items[at], arena_format(reading->arena, "%.*s", (int)length, word),
                  has_next ? words.items[at]->text : word + length + (word[length] == '='));
        for (; before < reading->setup->openers.count; before++)
            reading->setup->openers.items[before]->follows_flag = has_next;
    }
}
