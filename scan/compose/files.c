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

/* From the value of COMPOSE_FILE, which may be null. */
static struct texts files_given(const struct scan *scan, const char *value)
{
    struct texts files = {0}, names = texts_split(scan->arena, text_or(value, ""), ":");
    FOR_EACH (name, names)
        APPEND(scan->arena, files, path_from(scan->arena, scan->project->base, name));
    return files;
}

static const char *scan_command(struct scan *scan, const struct kind *kind, struct texts files)
{
    const char *service = compose_suggest_service(scan, kind, files);
    const char *root = typed_path(scan, scan->project->base);
    struct texts words = {0};
    FOR_EACH (file, files)
        APPEND(scan->arena, words, typed_path(scan, file));
    if (!text_equal(root, "."))
        APPEND(scan->arena, words, arena_format(scan->arena, "--workspace %s", root));
    if (service)
        APPEND(scan->arena, words, arena_format(scan->arena, "--service %s", service));
    return arena_format(scan->arena, "`sandsieve scan %s`", texts_join(scan->arena, words, " "));
}

static const char *why_unloaded(struct scan *scan, const struct kind *kind, const char *main,
                                const char *path)
{
    struct texts files = {0};
    if (is_overlay(scan, main, path) && project_file(scan->project, main))
        APPEND(scan->arena, files, main);
    APPEND(scan->arena, files, path);
    return arena_format(scan->arena, "Compose does not load it unless it is named. %s tests it.",
                        scan_command(scan, kind, files));
}

int compose_group(struct scan *scan, const struct kind *kind, struct texts found,
                  struct file_groups *groups)
{
    struct arena *arena = scan->arena;
    if (scan->named.count) {
        group_named(scan, found, groups);
        return 0;
    }
    struct texts given = files_given(scan, given_value(scan, "COMPOSE_FILE"));
    if (given.count)
        APPEND(arena, *groups, ARENA_NEW(arena, given));
    FOR_EACH (path, found) {
        const char *folder = path_parent(arena, path);
        bool is_replaced = given.count && text_equal(folder, scan->project->base);
        const char *main = is_replaced ? FIRST(given) : chosen_in(scan, folder, MAIN_NAMES);
        const char *override =
            main && !is_replaced ? chosen_in(scan, folder, OVERRIDE_NAMES) : NULL;
        if (texts_have(given, path) || text_equal(path, override))
            continue;
        if (main && !text_equal(path, main))
            found_untested(scan, kind, path, why_unloaded(scan, kind, main, path));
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

/* What `docker compose up` loads, if this file is among that. */
static struct texts loaded_with(struct reading *reading, const char *path)
{
    const struct scan *scan = reading->scan;
    const char *folder = path_parent(reading->arena, path);
    const char *override = chosen_in(scan, folder, OVERRIDE_NAMES);
    bool is_main = text_equal(chosen_in(scan, folder, MAIN_NAMES), path);
    struct texts given = files_given(scan, variables_of_tool(reading, "COMPOSE_FILE"));
    struct texts loaded = {0};
    if (texts_have(given, path))
        return given;
    if (is_main && override) {
        APPEND(reading->arena, loaded, path);
        APPEND(reading->arena, loaded, override);
    }
    return loaded;
}

void compose_check_files(struct reading *reading, struct texts files)
{
    struct scan *scan = reading->scan;
    struct texts loaded = loaded_with(reading, FIRST(files));
    FOR_EACH (path, loaded) {
        if (texts_have(files, path))
            continue;
        if (scan->named.count)
            found_untested(scan, reading->kind, path,
                           arena_format(reading->arena,
                                        "`docker compose up` loads it, but it was not named. "
                                        "%s tests it.",
                                        scan_command(scan, reading->kind, loaded)));
        else
            reading_lacks(reading, path);
    }
}
