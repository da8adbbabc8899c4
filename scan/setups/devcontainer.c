/* A dev container. The Dev Containers CLI reads the user's own file, or where that needs a
 * registry or a build, a copy that differs in just those entries. */
#include "scan/setups/setups.h"

#include "common/catalogue/customise.h"
#include "common/formats/codec.h"
#include "common/trees/edit.h"
#include "scan/fix/edits.h"

#include <string.h>

#define OWN_COPY SCAN_FOLDER "/devcontainer.json"
#define VALUE_KEYS "^/(containerEnv|remoteEnv|[A-Za-z]*Command)/"

/* Each of these accepts a null tree, which is an edit that failed. */
static const struct tree *without(struct arena *arena, const struct tree *tree, const char *key)
{
    while (tree && node_child(tree->root, key))
        tree = tree_remove_node(arena, node_child(tree->root, key));
    return tree;
}

static const struct tree *with(struct arena *arena, const struct tree *tree, const char *place,
                               json_t *value)
{
    return tree ? tree_set(arena, tree, texts_split(arena, place, "/"), arena_keep(arena, value))
                : NULL;
}

static const struct tree *with_mount(struct arena *arena, const struct tree *tree, const char *path)
{
    json_auto_t *mount = make_format("source=%s,target=%s,type=bind,readonly", path, path);
    return tree ? tree_append(arena, tree, texts_split(arena, "mounts", "/"), mount) : NULL;
}

static int take_compose(struct reading *reading, const struct node *root, const struct tree **copy)
{
    struct arena *arena = reading->arena;
    struct composition composition = {.service = node_text(root, "service")};
    struct nodes names = node_items(arena, node_child(root, "dockerComposeFile"));
    json_t *files = json_array();
    FOR_EACH (name, names) {
        const char *path = path_from(arena, path_parent(arena, tree_path(arena, root->tree)),
                                     variables_fill(reading, name, name->text, USE_PATH));
        bool is_there = project_file(reading->scan->project, path) || !name_at;
        if (!is_there) {
            LEAVE_OUT(reading, "%s names %s, which was not read; pass it with --include.",
                      node_place(arena, name), name->text);
            continue;
        }
        APPEND(arena, composition.files, path);
        push(files, make_text(name->text));
    }
    push(files, make_text(COMPOSE_OVERRIDE));
    *copy = with(arena, *copy, "dockerComposeFile", files);
    if (!composition.files.count)
        return node_fail(root, reading->scan->err, "dockerComposeFile names no file");
    return compose_take(reading, &composition) == 0 ? 0 : -1;
}

static int take_container(struct reading *reading, const struct node *root,
                          const struct tree **copy)
{
    struct arena *arena = reading->arena;
    struct setup *setup = reading->setup;
    const struct node *mount = node_child(root, "workspaceMount");
    const char *name = variables_fill(reading, root, node_text(root, "image"), USE_OTHER);
    struct image image;
    struct image_need need = {
        "", name, node_child(root, "build") || node_child(root, "dockerFile"), true, NULL, NULL};
    if (!*name && !need.is_built)
        return node_fail(root, reading->scan->err,
                         "a dev container needs \"image\", \"build\" or \"dockerComposeFile\"");
    need.command = arena_format(arena,
                                "devcontainer build --workspace-folder . --config %s --image-name "
                                "scanned && docker save -o image.tar scanned",
                                shell_word(arena, root->tree->name));
    if (images_provide(reading, &need, &image) < 0)
        return -1;
    if (!text_equal(image.tag, node_text(root, "image")))
        *copy = with(
            arena,
            without(arena, without(arena, without(arena, *copy, "build"), "dockerFile"), "context"),
            "image", make_text(image.tag));
    if (image.is_stand_in && !node_child(root, "remoteUser") &&
        !node_child(root, "containerUser") &&
        images_stand_in_as_owner(reading, node_words(arena, node_child(root, "runArgs"))))
        *copy = with(arena, *copy, "containerUser", make_text(WORLD_USER));
    if (mount)
        openers_take_mount(reading, mount, mount->text, WORLD_WORKSPACE, true);
    else
        setup->mount = (struct project_mount){.source = WORLD_WORKSPACE};
    openers_take_run_arguments(reading, node_child(root, "runArgs"));
    profile_fit_memory(setup->profile,
                       arena_format(arena, " %s", node_words(arena, node_child(root, "runArgs"))));
    return 0;
}

/* `devcontainer build` puts the features in the image, and what they ask for in its label. */
static const struct tree *without_features(struct reading *reading, const struct node *root,
                                           const struct tree *copy)
{
    struct texts names = {0};
    FOR_EACH (feature, node_children(node_child(root, "features")))
        if (!strstr(text_or(reading->metadata, ""),
                    arena_format(reading->arena, "\"%s\"", feature->key)))
            APPEND(reading->arena, names, feature->key);
    if (names.count)
        LEAVE_OUT(reading,
                  "These features were left out: %s. An image from `devcontainer build` has them.",
                  texts_join(reading->arena, names, ", "));
    return node_children(node_child(root, "features")).count
               ? without(reading->arena, copy, "features")
               : copy;
}

static const struct tree *with_agent(struct arena *arena, const struct tree *copy,
                                     const json_t *agent)
{
    const char *key = get_text(get_member(agent, "agent"), "key");
    copy = with_mount(arena, with_mount(arena, copy, "/opt/agent"), WORLD_MODEL_FOLDER);
    EACH (folder, get_member(get_member(agent, "agent"), "folders"))
        copy = with_mount(arena, copy, text_of(folder));
    return with(arena, copy, arena_format(arena, "remoteEnv/%s", key),
                make_format("${localEnv:%s}", key));
}

static int add_editor(struct reading *reading, const struct tree **copy)
{
    const char *name = reading->scan->request->editor;
    const struct remedy *editor = name ? FIND(reading->kind->editors, id, name) : NULL;
    if (name && !editor)
        return fail_input(reading->scan->err,
                          "--editor: \"%s\" is not known; the one that is modelled is vscode",
                          name);
    NOTE(reading, "%s",
         editor ? editor->says
                : "This covers the Dev Containers CLI. VS Code also forwards agents, credentials "
                  "and X: see --editor vscode.");
    for (size_t i = 0; editor && *copy && i < editor->edits.count; i++)
        *copy = edit_apply(reading->arena, *copy, (struct texts){0}, editor->edits.items[i], NULL);
    return 0;
}

static void take_entries(struct reading *reading, const struct node *root)
{
    const char *user = text_or(node_text(root, "remoteUser"), node_text(root, "containerUser"));
    FOR_EACH (mount, node_children(node_child(root, "mounts")))
        openers_take_mount(reading, mount, mount->text, WORLD_WORKSPACE, true);
    variables_take_all(reading, root, VALUE_KEYS);
    openers_take_signs(reading, root);
    images_add_user(reading, node_text(root, "remoteUser"));
    images_add_user(reading, node_text(root, "containerUser"));
    if (pattern_matches("^[a-z][a-z0-9_-]*$", user) && !text_equal(user, "root"))
        reading->setup->home = arena_format(reading->arena, "/home/%s", user);
    reading_take_copying(reading, node_at(root, "customizations/sandsieve"));
    if (text_equal(node_text(root, "shutdownAction"), "none"))
        reading_set(reading, "at_end", "stay");
    if (reading->scan->request->keeps_going || reading->setup->left_out.count) {
        reading_set(reading, "on_failure", "go-on");
        LEAVE_OUT(reading, "Lifecycle commands that fail are passed over.");
    }
}

int devcontainer_read(struct reading *reading, const char *path, const json_t *agent)
{
    struct arena *arena = reading->arena;
    const struct tree *tree = reading_take(reading, path, SYNTAX_JSON);
    const struct tree *copy = tree;
    if (!tree)
        return -1;
    const struct node *root = reading->setup->sandbox = tree->root;
    if ((node_child(root, "dockerComposeFile") ? take_compose : take_container)(reading, root,
                                                                                &copy) < 0)
        return -1;
    copy = without_features(reading, root, copy);
    take_entries(reading, root);
    if (text_equal(node_text(root, "updateRemoteUserUID"), "true"))
        copy = without(arena, copy, "updateRemoteUserUID");
    if (agent)
        copy = with_agent(arena, copy, agent);
    if (add_editor(reading, &copy) < 0)
        return -1;
    if (!copy)
        return node_fail(root, reading->scan->err,
                         "mounts has to be a list, and remoteEnv an object");
    reading_set(reading, "files",
                arena_format(arena, "--config %s%s", shell_word(arena, tree->name),
                             copy == tree ? "" : " --override-config " OWN_COPY));
    return copy != tree && reading_add_file(reading, OWN_COPY, copy->text) < 0
               ? -1
               : reading_end(reading);
}
