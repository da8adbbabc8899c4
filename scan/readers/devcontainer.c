/* A dev container. The Dev Containers CLI reads the user's own file, or where that needs a
 * registry or a build, a copy that differs in just those entries. */
#include "scan/compose/compose.h"

#include "common/catalogue/customise.h"
#include "common/formats/codec.h"
#include "common/trees/edit.h"
#include "scan/fix/edits.h"
#include "scan/proxy/holding.h"

#include <string.h>

#define OWN_COPY SCAN_FOLDER "/devcontainer.json"
#define TAKEN_APART "^(dockerComposeFile|service|image|workspaceMount|mounts|runArgs)$"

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

static const struct tree *with_mount_at(struct arena *arena, const struct tree *tree,
                                        const char *source, const char *target)
{
    json_auto_t *mount = make_format("source=%s,target=%s,type=bind,readonly", source, target);
    return tree ? tree_append(arena, tree, texts_split(arena, "mounts", "/"), mount) : NULL;
}

static const struct tree *with_mount(struct arena *arena, const struct tree *tree, const char *path)
{
    return with_mount_at(arena, tree, path, path);
}

static int take_compose(struct reading *reading, const struct node *root, const struct tree **copy)
{
    struct arena *arena = reading->arena;
    const struct node *service = node_child(root, "service");
    struct composition composition = {
        .service = service ? variables_fill(reading, service, service->text, USE_OTHER) : ""};
    FOR_EACH (name, node_children(node_child(root, "runServices")))
        APPEND(arena, composition.started, name->text);
    struct nodes names = node_items(arena, node_child(root, "dockerComposeFile"));
    json_t *files = json_array();
    FOR_EACH (name, names) {
        const char *path =
            path_from(arena, path_parent(arena, tree_path(reading->scan, root->tree)),
                      variables_fill(reading, name, name->text, USE_SOURCE));
        bool is_there = project_file(reading->scan->project, path) || !name_at;
        if (!is_there) {
            DIFFERS(reading, DIFFERS_IN_FILE,
                    "%s names %s, which was not read; pass it with --include.",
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
    /* Its entries are those of another kind, with other gap rules and values. */
    const struct kind *own = reading->kind;
    reading->kind = reading->setup->service_kind = FIND(reading->scan->kinds, id, "compose");
    int result = compose_take(reading, &composition);
    reading->kind = own;
    return result;
}

static int take_proxy(struct reading *reading, const struct node *root)
{
    const char *path = path_from(reading->arena, reading->setup->folder, PROXY_COMPOSE);
    const char *command =
        strstr(node_words(reading->arena, node_child(root, "initializeCommand")), PROXY_COMPOSE);
    if (!command || !project_file(reading->scan->project, path))
        return 0;
    /* Its keys come from the launching shell here. */
    for (size_t length; (command = pattern_group("--env-file +'?([^ ']+)", 1, command, &length));
         command += length)
        reading_place(reading,
                      path_from(reading->arena, reading->setup->folder,
                                arena_format(reading->arena, "%.*s", (int)length, command)),
                      "");
    const struct kind *own = reading->kind;
    reading->kind = FIND(reading->scan->kinds, id, "compose");
    int result = compose_take_proxy(reading, path);
    reading->kind = own;
    return result;
}

/* The CLI mounts the repository that its folder is in, or else that folder. */
static const char *usual_mount(const struct reading *reading)
{
    const struct project_copy *project = reading->scan->project;
    const char *folder = reading->setup->folder;
    for (const char *at = folder; path_lies_in(at, project->base);
         at = path_parent(reading->arena, at))
        if (texts_have(project->skipped, path_from(reading->arena, at, ".git")))
            return at;
    return project->is_in_repository ? WORLD_WORKSPACE : folder;
}

static void take_workspace(struct reading *reading, const struct node *root)
{
    const struct node *mount = node_child(root, "workspaceMount");
    if (mount) {
        mount_take(reading, mount_parse(reading, mount, mount->text, reading->setup->folder), true);
        return;
    }
    mounts_note_outermost(reading, usual_mount(reading));
    if (text_equal(usual_mount(reading), WORLD_WORKSPACE))
        reading->setup->mount = (struct project_mount){.source = WORLD_WORKSPACE};
}

/* Unlike Compose, the CLI names the Dockerfile from its own file's folder. */
static const struct build *recipe_of(struct reading *reading, const struct node *root)
{
    const struct node *build = node_child(root, "build");
    const struct node *file = node_child(build, "dockerfile") ? node_child(build, "dockerfile")
                                                              : node_child(root, "dockerFile");
    const struct node *context =
        node_child(build, "context") ? node_child(build, "context") : node_child(root, "context");
    const char *folder = path_parent(reading->arena, tree_path(reading->scan, root->tree));
    if (!file || !reading->scan->request->registry)
        return NULL;
    const char *path =
        path_from(reading->arena, folder, variables_fill(reading, file, file->text, USE_SOURCE));
    return build_of(reading, build, folder,
                    context ? variables_fill(reading, context, context->text, USE_SOURCE)
                            : path_parent(reading->arena, path),
                    path);
}

static int take_container(struct reading *reading, const struct node *root,
                          const struct tree **copy)
{
    struct arena *arena = reading->arena;
    struct setup *setup = reading->setup;
    const struct node *entry = node_child(root, "image");
    struct image image;
    struct image_need need = {
        .entry = entry ? entry : root,
        .service = "",
        .name = entry ? variables_fill(reading, entry, entry->text, USE_OTHER) : "",
        .shown = "scanned",
        .is_built = node_at(root, "build/dockerfile") || node_child(root, "dockerFile") ||
                    (node_child(root, "build") && !entry),
        .recipe = recipe_of(reading, root),
        .is_sandbox = true,
        .build = arena_format(
            arena, "devcontainer build --workspace-folder %s --config %s --image-name scanned",
            typed_path(reading->scan, setup->folder),
            typed_path(reading->scan, tree_path(reading->scan, root->tree)))};
    if (!*need.name && !need.is_built)
        return node_fail(root, reading->scan->err,
                         "a dev container needs \"image\", \"build\" or \"dockerComposeFile\"");
    take_workspace(reading, root);
    int result = run_arguments_take(reading, node_child(root, "runArgs"));
    if (result != 0 || (result = take_proxy(reading, root)) != 0 ||
        (result = images_provide(reading, &need, &image)) != 0)
        return result;
    if (!text_equal(image.tag, node_text(root, "image")))
        *copy = with(
            arena,
            without(arena, without(arena, without(arena, *copy, "build"), "dockerFile"), "context"),
            "image", make_text(image.tag));
    if (image.is_stand_in && !node_child(root, "remoteUser") &&
        !node_child(root, "containerUser") &&
        images_stand_in_as_owner(reading, node_words(arena, node_child(root, "runArgs"))))
        *copy = with(arena, *copy, "containerUser", make_text(WORLD_USER));
    /* The real image may have that folder. Docker makes it where it is missing. */
    if (image.is_stand_in && *copy && *node_text(root, "workspaceFolder") == '/')
        *copy = tree_append(
            arena, *copy, texts_split(arena, "runArgs", "/"),
            arena_keep(arena, make_format("--workdir=%s", node_text(root, "workspaceFolder"))));
    profile_fit_memory(setup->profile,
                       arena_format(arena, " %s", node_words(arena, node_child(root, "runArgs"))));
    return 0;
}

/* Where the everyday proxy has the agent's key, the agent calls its model through that. */
static const struct tree *with_agent(const struct reading *reading, const struct tree *copy)
{
    struct arena *arena = reading->arena;
    const json_t *agent = reading->agent;
    const char *key = get_text(get_member(agent, "agent"), "key");
    copy = with_mount(arena, with_mount(arena, copy, "/opt/agent"), WORLD_MODEL_FOLDER);
    EACH (folder, get_member(get_member(agent, "agent"), "folders"))
        copy = with_mount(arena, copy, text_of(folder));
    const struct allowed_host *held = FIND(reading->setup->proxied, variable, key);
    if (held)
        copy = with(arena, copy, "remoteEnv/MODEL_URL", make_format("https://%s", held->host));
    return with(arena, copy, arena_format(arena, "remoteEnv/%s", key),
                held ? make_text(KEY_PLACEHOLDER) : make_format("${localEnv:%s}", key));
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

static enum use use_of(const char *key)
{
    return pattern_matches("^(container|remote)Env$", key) ? USE_VALUE
           : text_ends(key, "Command")                     ? USE_ARGUMENT
           : text_equal(key, "workspaceFolder")            ? USE_PATH
           : text_equal(key, "appPort")                    ? USE_NUMBER
           : pattern_matches(TAKEN_APART "|^(name|build|features|customizations)$", key)
               ? USE_NONE
               : USE_OTHER;
}

/* A firewall that is raised once is gone at the next start, and one that is raised at each comes
 * after the shell's profile. The command that speaks of one is cited, or else the last to run. */
static void take_lifecycle(struct reading *reading, const struct node *root)
{
    static const char *const keys[] = {"onCreateCommand", "updateContentCommand",
                                       "postCreateCommand", "postStartCommand"};
    const struct node *cited = NULL;
    bool is_firewall = false;
    for (size_t i = 0; i < COUNT(keys); i++) {
        const struct node *command = node_child(root, keys[i]);
        bool speaks_of_one = speaks_of_firewall(reading, command);
        reading_suspects(reading, command, keys[i]);
        if (command && (speaks_of_one || !is_firewall))
            cited = command;
        is_firewall |= speaks_of_one;
    }
    if (!cited)
        return;
    if (!reading->scan->request->registry)
        NOTE(reading, "Without `--online`, its lifecycle commands can download nothing.");
    risks_take_command(reading, cited,
                       text_equal(cited->key, "postStartCommand")
                           ? " after the container has started"
                           : " only at the first start");
}

static void take_entries(struct reading *reading, const struct node *root)
{
    struct arena *arena = reading->arena;
    const char *user = text_or(node_text(root, "remoteUser"), node_text(root, "containerUser"));
    const struct node *gpu = node_at(root, "hostRequirements/gpu");
    FOR_EACH (mount, node_children(node_child(root, "mounts")))
        mount_take(reading, mount_parse(reading, mount, mount->text, reading->setup->folder), true);
    FOR_EACH (entry, root->children)
        variables_take_all(reading, entry, use_of(entry->key));
    risks_take_signs(reading, root);
    FOR_EACH (entry, root->children) {
        struct nodes items = node_items(arena, entry);
        FOR_EACH (item, items)
            if (pattern_matches("^(privileged|capAdd)$", entry->key))
                containers_take_setting(reading, item,
                                        arena_format(arena, "%s=%s", entry->key, item->text));
    }
    reading->containers.names_user |= *user;
    /* These make a lifecycle command fail too, and so come first. */
    reading_suspects(reading, node_child(root, "workspaceFolder"), "chdir to cwd");
    reading_suspects(
        reading, node_child(root, node_child(root, "remoteUser") ? "remoteUser" : "containerUser"),
        "unable to find user");
    take_lifecycle(reading, root);
    reading_suspects(reading, node_child(root, "initializeCommand"), "initializeCommand");
    reading_suspects(reading, node_child(root, "postAttachCommand"), "postAttachCommand");
    images_add_user(reading, node_text(root, "remoteUser"));
    images_add_user(reading, node_text(root, "containerUser"));
    if (pattern_matches("^[a-z][a-z0-9_-]*$", user) && !text_equal(user, "root"))
        reading->setup->home = arena_format(arena, "/home/%s", user);
    reading_take_copying(reading, node_at(root, "customizations/sandsieve"));
    if (gpu && !text_equal(gpu->text, "false"))
        DIFFERS(reading, DIFFERS_IN_ENTRY,
                "The test VM has no graphics card to pass in, as %s asks.", node_place(arena, gpu));
    if (text_equal(node_text(root, "shutdownAction"), "none"))
        reading_set(reading, "at_end", "stay");
    if (reading->scan->request->keeps_going || reading->setup->left_out.count) {
        reading_set(reading, "on_failure", "go-on");
        DIFFERS(reading, DIFFERS_IN_ENTRY, "Lifecycle commands that fail are passed over.");
    }
}

/* The one that has .devcontainer in it. A file of another name is taken to be the project's. */
static const char *folder_of(const struct reading *reading, const char *path)
{
    const char *base = reading->scan->project->base;
    for (const char *at = path; path_lies_in(at, base); at = path_parent(reading->arena, at))
        if (pattern_matches("/[.]devcontainer([.][^/]*json)?$", at) && !text_equal(at, base))
            return path_parent(reading->arena, at);
    return base;
}

/* The CLI takes only its two usual names, unless it reads another file in that one's place. */
static int name_files(struct reading *reading, const char *path, const struct tree *tree,
                      const struct tree *copy)
{
    struct arena *arena = reading->arena;
    bool is_usual = pattern_matches("/[.]?devcontainer[.]json$", path);
    const char *config = is_usual ? path : path_from(arena, path, "../devcontainer.json");
    const char *text = variables_separate(reading, copy);
    bool reads_copy = copy != tree || !is_usual;
    if (text && reads_copy)
        reading_place(reading, OWN_COPY, text);
    reading_set(reading, "files",
                arena_format(arena, "--config %s%s",
                             path_word(arena, path_between(arena, reading->setup->folder, config)),
                             reads_copy ? " --override-config " OWN_COPY : ""));
    return text ? 0 : -1;
}

static int read_devcontainer(struct reading *reading, struct texts files)
{
    struct arena *arena = reading->arena;
    struct setup *setup = reading->setup;
    const char *path = FIRST(files);
    const struct tree *tree = reading_take(reading, path, SYNTAX_JSON);
    const struct tree *copy = tree;
    if (!tree)
        return -1;
    const struct node *root = setup->sandbox = tree->root;
    setup->folder = folder_of(reading, path);
    variables_define(reading, path_from(arena, setup->folder, ".env"));
    reading->containers.features = root;
    bool is_composed = node_child(root, "dockerComposeFile");
    int result = (is_composed ? take_compose : take_container)(reading, root, &copy);
    if (result != 0)
        return result;
    if (!text_equal(setup->folder, reading->scan->project->base) &&
        (!setup->mount.source || setup->mount.is_own))
        return UNTESTED_BECAUSE(reading,
                                "It is the dev container of a folder, and mounts no more. "
                                "`sandsieve scan %s` tests it.",
                                typed_path(reading->scan, setup->folder));
    copy = features_replace(reading, copy);
    take_entries(reading, root);
    if (!is_composed && mounts_place_runner(reading))
        copy = with_mount_at(arena, copy, "${localEnv:SANDSIEVE_TOP}/" WORLD_STAGE,
                             OWN_TARGET "/" WORLD_STAGE);
    mounts_check(reading);
    if (text_equal(node_text(root, "updateRemoteUserUID"), "true")) {
        DIFFERS(reading, DIFFERS_BY_OWNER, "The image's user keeps its id.");
        copy = without(arena, copy, "updateRemoteUserUID");
    }
    if (reading->agent)
        copy = with_agent(reading, copy);
    if (add_editor(reading, &copy) < 0)
        return -1;
    if (!copy)
        return node_fail(root, reading->scan->err,
                         "mounts has to be a list, and remoteEnv an object");
    return name_files(reading, path, tree, copy) < 0 || containers_finish(reading) < 0
               ? -1
               : reading_end(reading);
}

const struct reader devcontainer_reader = {
    .name = "devcontainer", .rank = 1, .holds_agents = true, .read = read_devcontainer};
