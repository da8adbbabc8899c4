/* Which files Compose loads together. */
#include "scan/compose/compose.h"

#include <string.h>
#include <unistd.h>

/* Of each list, Compose loads the first that its folder has. */
#define MAIN_NAMES "compose.yaml compose.yml docker-compose.yml docker-compose.yaml"
#define OVERRIDE_NAMES                                                                             \
    "compose.override.yml compose.override.yaml docker-compose.override.yml "                      \
    "docker-compose.override.yaml"

/* It may be one that was not copied. Null if there is none. */
static const char *chosen_in(const struct scan *scan, const char *folder, const char *names)
{
    struct texts each = texts_split(scan->arena, names, " ");
    FOR_EACH (name, each) {
        const char *path = path_from(scan->arena, folder, name);
        if (project_file(scan->project, path) ||
            access(project_source(scan->project, path), F_OK) == 0)
            return path;
    }
    return NULL;
}

static bool is_called(struct arena *arena, const char *path, const char *names)
{
    return path && texts_have(texts_split(arena, names, " "), basename(path));
}

static const struct node *services_of(const struct scan *scan, const char *path)
{
    struct error unread;
    const struct tree *tree = project_tree(scan->project, path, SYNTAX_YAML, &unread);
    return tree ? node_child(tree->root, "services") : NULL;
}

/* Those that say what to run. */
static size_t count_whole(const struct node *services)
{
    size_t count = 0;
    FOR_EACH (service, node_children(services))
        count += node_child(service, "image") || node_child(service, "build") ||
                 node_child(service, "extends");
    return count;
}

static bool depends_on_any(const struct node *services, const struct node *others)
{
    FOR_EACH (service, node_children(services))
        FOR_EACH (need, node_children(node_child(service, "depends_on")))
            if (node_child(others, text_or(need->key, need->text)) &&
                !node_child(services, text_or(need->key, need->text)))
                return true;
    return false;
}

/* A file that is whole by itself is a set-up of its own, unless it is a variant beside a main file
 * or belongs to its services. Laid over another, it would hide what that one opens. */
static bool is_overlay(const struct scan *scan, const char *first, const char *path)
{
    struct arena *arena = scan->arena;
    const struct node *earlier = services_of(scan, first), *services = services_of(scan, path);
    const char *wanted = scan->request->service;
    if (!count_whole(services) || count_whole(services) < services->children.count ||
        strstr(basename(path), "override") || (wanted && !node_child(services, wanted)) ||
        depends_on_any(services, earlier) || depends_on_any(earlier, services))
        return true;
    bool shares_service = false;
    FOR_EACH (service, services->children)
        shares_service |= node_child(earlier, service->key) != NULL;
    return shares_service && is_called(arena, first, MAIN_NAMES) &&
           !is_called(arena, path, MAIN_NAMES) &&
           text_equal(path_parent(arena, first), path_parent(arena, path));
}

static void group_named(struct scan *scan, struct texts found, struct file_groups *groups)
{
    FOR_EACH (path, found) {
        struct texts *last = groups->count ? groups->items[groups->count - 1] : NULL;
        if (last && is_overlay(scan, FIRST(*last), path))
            APPEND(scan->arena, *last, path);
        else
            groups_add(scan->arena, groups, path);
    }
}

/* Returns the files, which are from the project's folder. */
static struct texts group_given(struct scan *scan, struct file_groups *groups)
{
    struct texts *files = arena_alloc(scan->arena, sizeof *files);
    struct texts names =
        texts_split(scan->arena, text_or(given_value(scan, "COMPOSE_FILE"), ""), ":");
    FOR_EACH (name, names)
        APPEND(scan->arena, *files, path_from(scan->arena, scan->project->base, name));
    if (files->count)
        APPEND(scan->arena, *groups, files);
    return *files;
}

static const char *why_unloaded(const struct scan *scan, const char *main, const char *path)
{
    const char *own = typed_path(scan, path), *root = typed_path(scan, scan->project->base);
    return arena_format(
        scan->arena, "Compose does not load it unless it is named. `sandsieve scan %s%s` tests it.",
        is_overlay(scan, main, path) && project_file(scan->project, main)
            ? arena_format(scan->arena, "%s %s", typed_path(scan, main), own)
            : own,
        text_equal(root, ".") ? "" : arena_format(scan->arena, " --workspace %s", root));
}

int compose_group(struct scan *scan, const struct kind *kind, struct texts found,
                  struct file_groups *groups)
{
    struct arena *arena = scan->arena;
    if (scan->named.count) {
        group_named(scan, found, groups);
        return 0;
    }
    struct texts given = group_given(scan, groups);
    FOR_EACH (path, found) {
        const char *folder = path_parent(arena, path);
        bool is_replaced = given.count && text_equal(folder, scan->project->base);
        const char *main = is_replaced ? FIRST(given) : chosen_in(scan, folder, MAIN_NAMES);
        const char *override =
            main && !is_replaced ? chosen_in(scan, folder, OVERRIDE_NAMES) : NULL;
        if (texts_have(given, path) || text_equal(path, override))
            continue;
        if (main && !text_equal(path, main))
            found_untested(scan, kind, path, why_unloaded(scan, main, path));
        else if (!main && !count_whole(services_of(scan, path)) && services_of(scan, path))
            found_untested(scan, kind, path,
                           "It is laid over another file. To test it, name both in their order.");
        else
            groups_add(arena, groups, path);
        if (text_equal(path, main) && override && project_file(scan->project, override))
            APPEND(arena, *groups->items[groups->count - 1], override);
    }
    return 0;
}

void compose_check_files(struct reading *reading, struct texts files)
{
    const struct scan *scan = reading->scan;
    const char *folder = path_parent(reading->arena, FIRST(files));
    const char *override = text_equal(chosen_in(scan, folder, MAIN_NAMES), FIRST(files))
                               ? chosen_in(scan, folder, OVERRIDE_NAMES)
                               : NULL;
    if (!scan->named.count && variables_of_tool(reading, "COMPOSE_FILE"))
        return;
    if (override && !texts_have(files, override) && scan->named.count)
        NOTE(reading, "%s was not named, so this is `docker compose -f`, which does not load it.",
             project_name(scan->project, override));
    else if (override && !texts_have(files, override))
        reading_lacks(reading, override);
}
