/* The settings of a coding agent, or of an agent's sandbox. */
#include "scan/setups/setups.h"

#include "common/catalogue/customise.h"
#include "common/catalogue/inside.h"
#include "common/formats/document.h"
#include "common/support/file.h"

#include <string.h>
#include <unistd.h>

#define LOCAL_ENDING ".local.json"

/* The file that an agent lays over this one; null if its kind has none. */
static const char *local_file(const struct scan *scan, const struct kind *kind, const char *path)
{
    const char *local =
        arena_format(scan->arena, "%.*s" LOCAL_ENDING, (int)(strlen(path) - strlen(".json")), path);
    return text_ends(path, ".json") &&
                   pattern_matches(kind->paths, project_name(scan->project, local))
               ? local
               : NULL;
}

static int group_settings(struct scan *scan, const struct kind *kind, struct texts found,
                          struct file_groups *groups)
{
    struct texts locals = {0};
    FOR_EACH (path, found)
        if (texts_have(found, local_file(scan, kind, path)))
            APPEND(scan->arena, locals, local_file(scan, kind, path));
    FOR_EACH (path, found) {
        if (texts_have(locals, path))
            continue;
        groups_add(scan->arena, groups, path);
        /* The agent loads it whether or not it is named. */
        const char *local = local_file(scan, kind, path);
        if (local && project_file(scan->project, local))
            APPEND(scan->arena, *groups->items[groups->count - 1], local);
    }
    return 0;
}

/* The container is read once more, with what the agent needs mounted in it. */
static int put_inside(struct reading *reading, const struct setup *container)
{
    struct setup *setup = reading->setup;
    const char *path = tree_path(reading->scan, container->trees.items[0]);
    struct reading *outer = reading_begin(reading->scan, container->kind);
    if (!outer)
        return -1;
    outer->agent = setup->profile;
    if (container->kind->reader->read(outer, (struct texts){&path, 1}) != 0)
        return -1;
    json_t *both =
        arena_keep(reading->arena, profile_inside(setup->profile, outer->setup->profile,
                                                  reading->scan->shipped, reading->scan->err));
    if (!both)
        return -1;
    json_object_set(both, "changes", get_member(setup->profile, "changes"));
    setup->profile = both;
    setup->container = outer->setup;
    DIFFERS(reading, DIFFERS_BY_RUNNER,
            "The agent runs inside %s, which also mounts its programs and the scripted model.",
            container->trees.items[0]->name);
    return 0;
}

/* In the container's own files, or in those beside them that it may be built or started with. */
static bool mentions_agent(const struct reading *reading, const struct setup *container)
{
    const struct project_copy *project = reading->scan->project;
    const char *folder =
        path_parent(reading->arena, tree_path(reading->scan, container->trees.items[0]));
    const char *word = text_or(reading->kind->word, ".");
    struct error unread;
    FOR_EACH (tree, container->trees)
        if (pattern_matches(word, tree->text))
            return true;
    FOR_EACH (file, project->files) {
        bool is_near =
            (!text_equal(folder, container->folder) && path_lies_in(file->path, folder)) ||
            strcasestr(basename(file->path), "dockerfile");
        const struct buffer *bytes = is_near ? project_read(project, file->path, &unread) : NULL;
        if (bytes && pattern_matches(word, buffer_text(bytes)))
            return true;
    }
    return false;
}

static const struct setup *container_for(const struct reading *reading)
{
    FOR_EACH (setup, reading->scan->setups)
        if (setup->kind->reader->holds_agents &&
            text_equal(setup->folder, reading->setup->folder) &&
            get_member(reading->setup->profile, "agent") && mentions_agent(reading, setup))
            return setup;
    return NULL;
}

/* The first file takes the layer's place. The agent finds any other beside it. */
static int take_file(struct reading *reading, const json_t *how, const char *path, bool is_first)
{
    struct scan *scan = reading->scan;
    const struct tree *tree = reading_take(reading, path, reading->kind->syntax);
    const struct buffer *bytes = tree ? project_read(scan->project, path, scan->err) : NULL;
    const char *source = bytes ? stage_bytes(scan, buffer_text(bytes), bytes->size) : NULL;
    if (!source)
        return -1;
    const char *usual = is_first ? NULL : pattern_start(reading->kind->paths, tree->name);
    const char *place =
        usual ? path_from(scan->arena, WORLD_WORKSPACE, usual + (*usual == '/')) : path;
    if (!text_equal(place, path))
        reading_place(reading, place, tree->text);
    return (is_first ? profile_add_config
                     : config_read)(reading->setup->profile, how, source,
                                    &(struct scanned_file){tree->name, scan->privacy}, scan->err);
}

/* A file that names no layer, by a word before it or by its own name, is the company's. */
static const char *layer_of(struct reading *reading, const json_t *layers, const char *given,
                            const char **path)
{
    json_auto_t *paths = value_texts((struct texts){&given, 1});
    json_auto_t *chosen = config_layers(layers, paths, reading->scan->err);
    EACH_MEMBER (layer, found, chosen) {
        *path = arena_text(reading->arena, text_of(found));
        bool is_named = !text_equal(*path, given) || !pattern_matches("^(user|project)$", layer);
        return arena_text(reading->arena, is_named ? layer : "managed");
    }
    return NULL;
}

/* A file may be for any agent of its syntax, unless it has entries that only another's has. */
static bool is_for_another(const struct reading *reading, const struct tree *tree)
{
    bool is_own = false, is_others = false;
    FOR_EACH (kind, reading->scan->kinds)
        FOR_EACH (place, kind->recognised_by)
            if (*kind->layer && kind->syntax == tree->syntax && node_at(tree->root, place))
                *(kind == reading->kind ? &is_own : &is_others) = true;
    return is_others && !is_own;
}

static int take_config(struct reading *reading, const char *given)
{
    struct scan *scan = reading->scan;
    AUTO_BUFFER struct buffer bytes = {.limit = DOCUMENT_SIZE_LIMIT};
    const json_t *layers = get_at(reading->setup->profile, "accepts/layers");
    const char *path = given;
    const char *layer = layers ? layer_of(reading, layers, given, &path) : NULL;
    const json_t *how = layer ? get_member(layers, layer) : NULL;
    if (!how || text_ends(path, ".toml") != (reading->kind->syntax == SYNTAX_TOML))
        return 0;
    if (text_equal(layer, reading->kind->layer))
        return fail_input(scan->err, "--config: the %s layer is the project's own file", layer);
    if (texts_have(reading->layers, layer))
        return fail_input(scan->err, "--config: two files are the %s layer; keep one", layer);
    const char *name = arena_text(scan->arena, basename(path));
    const struct tree *tree =
        file_read_typed(path, &bytes, scan->err) < 0
            ? NULL
            : tree_parse(scan->arena, name, reading->kind->syntax,
                         arena_text(scan->arena, buffer_text(&bytes)), bytes.size, scan->err);
    const char *source = tree ? stage_bytes(scan, buffer_text(&bytes), bytes.size) : NULL;
    if (!source)
        return blame_input(scan->err);
    if (is_for_another(reading, tree))
        return 0;
    values_take(scan, reading->kind, tree);
    texts_add(scan->arena, &scan->used, given);
    APPEND(scan->arena, reading->layers, layer);
    NOTE(reading, "%s is the %s layer of the settings.", name, layer);
    return profile_add_config(reading->setup->profile, how, source,
                              &(struct scanned_file){name, scan->privacy}, scan->err);
}

static int read_settings(struct reading *reading, struct texts files)
{
    struct scan *scan = reading->scan;
    struct setup *setup = reading->setup;
    const struct kind *kind = reading->kind;
    const json_t *accepts = get_member(setup->profile, "accepts");
    const json_t *how = *kind->layer ? get_member(get_member(accepts, "layers"), kind->layer)
                                     : get_member(accepts, "config");
    const char *name = project_name(scan->project, FIRST(files));
    const char *usual =
        *kind->layer && !scan->named.count ? pattern_start(kind->paths, name) : NULL;
    if (usual && usual != name)
        return UNTESTED_BECAUSE(
            reading,
            "It counts where the agent starts in its folder. `sandsieve scan %s` tests it.",
            typed_path(scan,
                       path_from(scan->arena, scan->project->base,
                                 arena_format(scan->arena, "%.*s", (int)(usual - name), name))));
    const struct setup *container = container_for(reading);
    if (container && put_inside(reading, container) < 0)
        return -1;
    FOR_EACH (file, files)
        if (take_file(reading, how, file, !file_at) < 0)
            return -1;
    FOR_EACH (given, scan->custom->configs)
        if (take_config(reading, given) < 0)
            return -1;
    const char *local = files.count == 1 ? local_file(scan, kind, FIRST(files)) : NULL;
    if (local && !project_file(scan->project, local) &&
        access(project_source(scan->project, local), F_OK) == 0)
        reading_lacks(reading, local);
    setup->sandbox = setup->trees.items[0]->root;
    return reading_pack(reading);
}

/* A file that only chooses a model or a look is no sandbox, unless the user names it. */
static bool is_idle(const struct scan *scan, const struct kind *kind, const struct tree *tree)
{
    if (!*kind->idle || scan->named.count || scan->custom->configs.count ||
        tree->root->kind != NODE_MAP)
        return false;
    FOR_EACH (entry, tree->root->children)
        if (!pattern_matches(kind->idle, entry->key) && *node_words(scan->arena, entry))
            return false;
    return true;
}

const struct reader settings_reader = {.name = "settings",
                                       .rank = 5,
                                       .disowns = is_idle,
                                       .group = group_settings,
                                       .read = read_settings};
