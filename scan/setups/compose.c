/* Docker Compose. One more file, which Compose lays over the user's, brings in the images. */
#include "scan/setups/setups.h"

#include "common/catalogue/customise.h"
#include "common/trees/edit.h"

#include <string.h>

#define VALUE_KEYS                                                                                 \
    "^/services/[^/]*/(environment|command|entrypoint)/|^/secrets/.*/environment/|^/x-"
enum { FILE_LIMIT = 40, SERVICE_LIMIT = 50 };

struct part {
    const struct node *node;
    const char *base; /* of its relative paths */
};

/* Each of its entries, in the order in which they are laid over each other. */
struct service {
    const char *name;
    ARRAY(struct part *) parts;
};

struct stack {
    struct reading *reading;
    struct arena *arena;
    ARRAY(struct service *) services;
    const char *override;
};

static const struct node *last_of(const struct service *service, const char *key)
{
    const struct node *found = NULL;
    FOR_EACH (part, service->parts)
        found = node_child(part->node, key) ? node_child(part->node, key) : found;
    return found;
}

static const char *text_in(const struct stack *stack, const struct service *service,
                           const char *key)
{
    const struct node *node = last_of(service, key);
    return node ? variables_fill(stack->reading, node, node->text, USE_OTHER) : "";
}

/* A file that was not copied is also taken out of the copy of the one that names it. */
static const struct tree *take_named(struct stack *stack, const struct node *entry,
                                     const struct node *name, const char *base, int *result)
{
    struct reading *reading = stack->reading;
    struct project_copy *project = reading->scan->project;
    const char *path =
        path_from(stack->arena, base, variables_fill(reading, name, name->text, USE_PATH));
    if (project_file(project, path)) {
        const struct tree *tree = reading->setup->trees.count < FILE_LIMIT
                                      ? reading_take(reading, path, SYNTAX_YAML)
                                      : NULL;
        if (reading->setup->trees.count >= FILE_LIMIT)
            node_fail(name, reading->scan->err, "more files are named than the limit of %d",
                      FILE_LIMIT);
        *result = tree ? 0 : -1;
        return tree;
    }
    LEAVE_OUT(reading, "%s names %s, which was not read; pass it with --include.",
              node_place(stack->arena, name), name->text);
    if (text_equal(entry->key, "extends"))
        project_put(
            project, path,
            arena_format(stack->arena, "services: {\"%s\": {}}\n", node_text(entry, "service")));
    else
        project_put(project, path, "services: {}\n");
    return NULL;
}

static int add_part(struct stack *stack, struct service *service, const struct node *node,
                    const char *base, int depth)
{
    const struct node *extends = node_child(node, "extends");
    const struct node *file = node_child(extends, "file");
    int result = depth > FILE_LIMIT
                     ? node_fail(node, stack->reading->scan->err, "the service extends itself")
                     : 0;
    const struct tree *tree =
        file && result == 0 ? take_named(stack, extends, file, base, &result) : node->tree;
    const struct node *parent =
        extends && tree ? node_child(node_child(tree->root, "services"),
                                     text_or(extends->text, node_text(extends, "service")))
                        : NULL;
    if (result < 0 ||
        (parent && add_part(stack, service, parent,
                            file ? path_parent(stack->arena, tree_path(stack->arena, tree)) : base,
                            depth + 1) < 0))
        return -1;
    APPEND(stack->arena, service->parts, ARENA_NEW(stack->arena, (struct part){node, base}));
    return 0;
}

/* What Compose expects to be there already. */
static void take_resources(struct stack *stack, const struct node *root, const char *base)
{
    struct reading *reading = stack->reading;
    FOR_EACH (section, node_children(root)) {
        FOR_EACH (entry, node_children(section)) {
            const char *name = shell_word(
                stack->arena,
                variables_fill(reading, entry, text_or(node_text(entry, "name"), entry->key),
                               USE_OTHER));
            bool is_external = text_equal(node_text(entry, "external"), "true");
            if (is_external && text_equal(section->key, "networks"))
                LEAVE_OUT(reading,
                          "The network %s is made outside this file, and a plain bridge stands in "
                          "for it.",
                          entry->key);
            if (is_external && pattern_matches("^(networks|volumes)$", section->key))
                texts_add(stack->arena, &reading->steps,
                          arena_format(stack->arena, "docker %.*s create -- %s",
                                       (int)strlen(section->key) - 1, section->key, name));
            if (*node_text(entry, "file") && pattern_matches("^(secrets|configs)$", section->key))
                openers_take_mount(
                    reading, entry->children.items[0],
                    arena_format(stack->arena, "%s%s:/run/secrets",
                                 strchr("/.~$", *node_text(entry, "file")) ? "" : "./",
                                 node_text(entry, "file")),
                    base, false);
        }
    }
}

static int take_file(struct stack *stack, const struct tree *tree, const char *base)
{
    struct arena *arena = stack->arena;
    const struct node *services = node_child(tree->root, "services");
    FOR_EACH (entry, node_children(node_child(tree->root, "include"))) {
        struct nodes names =
            node_items(arena, entry->kind == NODE_MAP ? node_child(entry, "path") : entry);
        FOR_EACH (name, names) {
            int result = 0;
            const struct tree *included = take_named(stack, entry, name, base, &result);
            if (result < 0 ||
                (included &&
                 take_file(stack, included, path_parent(arena, tree_path(arena, included))) < 0))
                return -1;
        }
    }
    if (services && services->kind != NODE_MAP)
        return node_fail(services, stack->reading->scan->err, "services has to be a map of names");
    FOR_EACH (node, node_children(services)) {
        struct service *service = FIND(stack->services, name, node->key);
        if (!pattern_matches("^[A-Za-z0-9._-]+$", node->key) ||
            stack->services.count >= SERVICE_LIMIT)
            return node_fail(node, stack->reading->scan->err,
                             "a service's name has letters, digits, dots, dashes and underscores, "
                             "and there are at most %d",
                             SERVICE_LIMIT);
        if (!service)
            APPEND(arena, stack->services,
                   service = ARENA_NEW(arena, (struct service){.name = node->key}));
        if (add_part(stack, service, node, base, 0) < 0)
            return -1;
    }
    take_resources(stack, tree->root, base);
    reading_take_copying(stack->reading, node_child(tree->root, "x-sandsieve"));
    return 0;
}

static void take_entries(struct reading *reading, const struct part *part, bool is_sandbox)
{
    struct nodes files = node_items(reading->arena, node_child(part->node, "env_file"));
    size_t before = reading->setup->openers.count;
    FOR_EACH (volume, node_children(node_child(part->node, "volumes")))
        openers_take_mount(reading, volume, volume->text, part->base, is_sandbox);
    FOR_EACH (file, files)
        variables_take_file(reading, file, part->base,
                            text_or(file->text, node_text(file, "path")));
    FOR_EACH (variable, node_children(node_child(part->node, "environment")))
        if (*variable->key ? !*variable->text && !variable->is_string
                           : !strchr(variable->text, '='))
            variables_pass(reading, variable, text_or(variable->key, variable->text));
    variables_take_all(reading, part->node, VALUE_KEYS);
    openers_take_signs(reading, part->node);
    images_add_user(reading, node_text(part->node, "user"));
    if (!is_sandbox)
        reading->setup->openers.count = before;
}

static bool mounts_project(const struct stack *stack, const struct service *service)
{
    struct reading apart = {.scan = stack->reading->scan,
                            .arena = stack->arena,
                            .kind = stack->reading->kind,
                            .setup = &(struct setup){0}};
    FOR_EACH (part, service->parts)
        FOR_EACH (volume, node_children(node_child(part->node, "volumes")))
            openers_take_mount(&apart, volume, volume->text, part->base, true);
    return apart.setup->mount.node != NULL;
}

/* The one that is asked for, the only one, the only one with the project, or the only one with a
 * usual name. */
static const struct service *sandbox_of(const struct stack *stack, const char *wanted,
                                        const char *file)
{
    struct texts all = {0}, mounting = {0}, usual = {0};
    FOR_EACH (service, stack->services) {
        APPEND(stack->arena, all, service->name);
        if (mounts_project(stack, service))
            APPEND(stack->arena, mounting, service->name);
        if (pattern_matches(USUAL_NAMES, service->name))
            APPEND(stack->arena, usual, service->name);
    }
    const char *name = wanted                ? wanted
                       : all.count == 1      ? FIRST(all)
                       : mounting.count == 1 ? FIRST(mounting)
                       : usual.count == 1    ? FIRST(usual)
                                             : "";
    const struct service *sandbox = FIND(stack->services, name, name);
    const char *names = text_or(texts_join(stack->arena, all, ", "), "none");
    if (!sandbox && wanted)
        fail_input(stack->reading->scan->err, "%s has no service \"%s\"; it has: %s", file, wanted,
                   names);
    else if (!sandbox)
        fail_input(stack->reading->scan->err,
                   "it is unclear which service of %s is the sandbox; pick one with --service: %s",
                   file, names);
    return sandbox;
}

static const char *build_command(const struct stack *stack, const struct service *service,
                                 const char *name, const char *file)
{
    struct arena *arena = stack->arena;
    if (!last_of(service, "build"))
        return arena_format(arena, "docker pull %s",
                            text_or(shell_word(arena, *name ? name : "IMAGE"), ""));
    return arena_format(arena, "docker compose -p scan -f %s build %s", shell_word(arena, file),
                        service->name);
}

/* The service's settings that decide what its root may do, as Docker's options. */
static const char *identity_options(const struct stack *stack, const struct service *service)
{
    struct arena *arena = stack->arena;
    const char *options = arena_format(
        arena, "%s%s", *text_in(stack, service, "user") ? "--user " : "",
        text_equal(text_in(stack, service, "privileged"), "true") ? "--privileged" : "");
    FOR_EACH (part, service->parts)
        options = arena_format(arena, "%s --cap-drop %s --cap-add %s", options,
                               node_words(arena, node_child(part->node, "cap_drop")),
                               node_words(arena, node_child(part->node, "cap_add")));
    return options;
}

static int add_image(struct stack *stack, const struct service *service, const char *file,
                     bool is_sandbox, bool *is_stand_in)
{
    struct arena *arena = stack->arena;
    struct image image;
    struct image_need need = {service->name,
                              text_in(stack, service, "image"),
                              last_of(service, "build"),
                              is_sandbox,
                              NULL,
                              NULL};
    const char *saved = *need.name      ? need.name
                        : need.is_built ? arena_format(arena, "scan-%s", service->name)
                                        : "IMAGE";
    need.command = arena_format(arena, "%s && docker save -o %s.tar %s",
                                build_command(stack, service, need.name, file), service->name,
                                shell_word(arena, saved));
    if (images_provide(stack->reading, &need, &image) < 0)
        return -1;
    stack->override = arena_format(
        arena, "%s  \"%s\":\n    image: \"%s\"\n    pull_policy: never\n%s%s", stack->override,
        service->name, image.tag, need.is_built ? "    build: !reset null\n" : "",
        image.is_stand_in ? "    entrypoint: []\n    command: [sleep, infinity]\n    init: true\n"
                          : "");
    if (image.is_stand_in && last_of(service, "healthcheck"))
        stack->override = arena_format(
            arena, "%s    healthcheck: {test: [CMD, \"true\"], interval: 1s}\n", stack->override);
    if (image.is_stand_in && is_sandbox &&
        images_stand_in_as_owner(stack->reading, identity_options(stack, service)))
        stack->override = arena_format(arena, "%s    user: " WORLD_USER "\n", stack->override);
    *is_stand_in = image.is_stand_in;
    return 0;
}

/* Without a mount of the project, the payloads come in by a mount of their own. */
static void take_sandbox(struct stack *stack, const struct service *sandbox,
                         struct composition *composition)
{
    struct reading *reading = stack->reading;
    struct setup *setup = reading->setup;
    const char *command = arena_format(stack->arena, "%s %s",
                                       node_words(stack->arena, last_of(sandbox, "entrypoint")),
                                       node_words(stack->arena, last_of(sandbox, "command")));
    const char *user = text_in(stack, sandbox, "user");
    composition->stays_up |=
        pattern_matches("sleep +(inf|[0-9]{3})|tail +-[fF]|while +(true|sleep|:)", command) ||
        text_equal(text_in(stack, sandbox, "tty"), "true");
    composition->service = sandbox->name;
    FOR_EACH (part, sandbox->parts)
        if (!setup->service && text_equal(part->node->key, sandbox->name))
            setup->service = part->node;
    if (pattern_matches("^[a-z][a-z0-9_-]*$", user) && !text_equal(user, "root"))
        setup->home = arena_format(stack->arena, "/home/%s", user);
    if (*text_in(stack, sandbox, "mem_limit") ||
        node_at(last_of(sandbox, "deploy"), "resources/limits/memory"))
        profile_fit_memory(setup->profile,
                           arena_format(stack->arena, "--memory=%s",
                                        text_or(text_in(stack, sandbox, "mem_limit"),
                                                node_text(last_of(sandbox, "deploy"),
                                                          "resources/limits/memory"))));
    if (setup->mount.node)
        return;
    setup->mount = (struct project_mount){.source = WORLD_WORKSPACE, .target = "/sandsieve"};
    stack->override = arena_format(
        stack->arena, "%s    volumes: [\"${PWD}/" WORLD_STAGE ":/sandsieve/" WORLD_STAGE ":ro\"]\n",
        stack->override);
    NOTE(reading,
         "The service does not mount the project, so the payloads alone are mounted, read-only.");
}

int compose_take(struct reading *reading, struct composition *composition)
{
    struct stack stack = {reading, reading->arena, .override = "services:\n"};
    const char *base = path_parent(stack.arena, FIRST(composition->files));
    const char *name = project_name(reading->scan->project, FIRST(composition->files));
    bool is_stand_in = false;
    FOR_EACH (file, composition->files) {
        const struct tree *tree = reading_take(reading, file, SYNTAX_YAML);
        if (!tree || take_file(&stack, tree, base) < 0)
            return -1;
    }
    const struct service *sandbox = sandbox_of(&stack, composition->service, name);
    if (!sandbox)
        return UNCLEAR;
    FOR_EACH (service, stack.services) {
        FOR_EACH (part, service->parts)
            take_entries(reading, part, service == sandbox);
        if (service != sandbox && add_image(&stack, service, name, false, &is_stand_in) < 0)
            return -1;
    }
    if (add_image(&stack, sandbox, name, true, &composition->stays_up) < 0)
        return -1;
    take_sandbox(&stack, sandbox, composition);
    if (texts_have(reading->scan->project->skipped, path_from(stack.arena, base, ".env")))
        NOTE(reading, "The .env beside %s was not read, so the file's own defaults apply.", name);
    return reading_add_file(reading, COMPOSE_OVERRIDE, stack.override);
}

int compose_read(struct reading *reading, struct texts files)
{
    struct arena *arena = reading->arena;
    struct composition composition = {files, reading->scan->request->service, false};
    const struct project_mount *mount = &reading->setup->mount;
    const char *flags = "";
    int result = compose_take(reading, &composition);
    if (result != 0)
        return result;
    reading->setup->sandbox = reading->setup->service;
    FOR_EACH (file, files)
        flags = arena_format(arena, "%s-f %s ", flags,
                             shell_word(arena, project_name(reading->scan->project, file)));
    bool is_above = !path_lies_in(mount->source, WORLD_WORKSPACE);
    reading_set(reading, "files", arena_format(arena, "%s-f " COMPOSE_OVERRIDE, flags));
    reading_set(reading, "service", composition.service);
    reading_set(reading, "way", composition.stays_up ? "exec" : "run");
    reading_set(reading, "folder",
                arena_format(arena, "%s%s", shell_word(arena, mount->target),
                             is_above ? arena_format(arena, "/\"${PWD#%s}\"",
                                                     shell_word(arena, mount->source))
                                      : ""));
    NOTE(reading,
         "The sandbox is the service %s. A session is `docker compose %s`, and then `down`.",
         composition.service, composition.stays_up ? "up` and `exec" : "run");
    return reading_end(reading);
}
