/* Picks the sandbox among the services, and writes the file that Compose lays over the user's. */
#include "scan/compose/compose.h"

#include "common/catalogue/customise.h"
#include "scan/proxy/holding.h"

#include <string.h>

/* A check costs an emulator over a second, so none follows the first that passes. */
#define HEALTHY_ONCE                                                                               \
    "    healthcheck: {test: [CMD, \"true\"], start_period: 5m, start_interval: 1s, "              \
    "timeout: 1m, interval: 24h}\n"

static const char *text_in(const struct stack *stack, const struct service *service,
                           const char *key)
{
    const struct node *node = service_entry(service, key);
    return node ? variables_fill(stack->reading, node, node->text, USE_OTHER) : "";
}

static bool mounts_project(const struct stack *stack, const struct service *service)
{
    FOR_EACH (mount, service->mounts)
        if (mount_project_folder(stack->reading, mount))
            return true;
    return false;
}

/* The one that is asked for, the only one, the only one with the project, or the only one with a
 * usual name. */
static struct service *sandbox_of(struct stack *stack, const char *wanted, const char *file,
                                  const char *command)
{
    struct arena *arena = stack->arena;
    struct texts all = {0}, mounting = {0}, usual = {0}, likely = {0}, built = {0};
    FOR_EACH (service, stack->services) {
        if (proxy_folder_of(stack, service))
            continue;
        APPEND(arena, all, service->name);
        if (service_entry(service, "build"))
            APPEND(arena, built, service->name);
        if (mounts_project(stack, service))
            APPEND(arena, mounting, service->name);
        if (pattern_matches(USUAL_NAMES, service->name))
            APPEND(arena, usual, service->name);
        if (mounts_project(stack, service) || is_like_sandbox(service->name))
            APPEND(arena, likely, service->name);
    }
    const char *name = wanted                ? wanted
                       : all.count == 1      ? FIRST(all)
                       : mounting.count == 1 ? FIRST(mounting)
                       : usual.count == 1    ? FIRST(usual)
                                             : "";
    struct service *sandbox = FIND(stack->services, name, name);
    const char *names = text_or(texts_join(arena, all, ", "), "none");
    stack->suggested =
        sandbox ? NULL : text_or(FIRST(likely), text_or(FIRST(built), text_or(FIRST(all), "NAME")));
    if (!sandbox && wanted)
        fail_input(stack->reading->scan->err, "%s has no service \"%s\"; it has: %s", file, wanted,
                   names);
    else if (!sandbox)
        fail_input(stack->reading->scan->err,
                   "It is unclear which service is the sandbox. `sandsieve scan %s --service %s` "
                   "tests one of them: %s",
                   command, stack->suggested, names);
    else if (!wanted)
        sandbox_check_guess(stack->reading, name, likely);
    return sandbox;
}

/* The service's settings that decide what its root may do, as Docker's options. */
static const char *identity_options(const struct stack *stack, const struct service *service)
{
    struct arena *arena = stack->arena;
    const char *options = arena_format(
        arena, "%s%s", *text_in(stack, service, "user") ? "--user " : "",
        text_equal(text_in(stack, service, "privileged"), "true") ? "--privileged" : "");
    FOR_EACH (entry, service->entries)
        if (pattern_matches("^cap_(add|drop)$", entry->node->key))
            options =
                arena_format(arena, "%s --cap-%s %s", options, entry->node->key + strlen("cap_"),
                             node_words(arena, entry->node));
    return options;
}

/* A later file's entries are laid over an earlier one's. */
static const struct build *recipe_of(struct stack *stack, const struct service *service)
{
    struct reading *reading = stack->reading;
    struct node *merged =
        ARENA_NEW(stack->arena, (struct node){.kind = NODE_MAP, .key = "", .text = ""});
    const char *base = NULL, *context = ".";
    FOR_EACH (entry, service->entries) {
        if (!text_equal(entry->node->key, "build") || !reading->scan->request->registry)
            continue;
        const struct node *own =
            entry->node->kind == NODE_TEXT ? entry->node : node_child(entry->node, "context");
        context = own ? variables_fill(reading, own, own->text, USE_SOURCE) : context;
        base = own || !base ? entry->base : base;
        FOR_EACH (part, entry->node->children)
            APPEND(stack->arena, merged->children, part);
    }
    const struct node *file = node_child(merged, "dockerfile");
    return base ? build_of(reading, merged, base, context,
                           file ? variables_fill(reading, file, file->text, USE_SOURCE)
                                : "Dockerfile")
                : NULL;
}

static int provide_image(struct stack *stack, const struct service *service, const char *flags,
                         bool is_sandbox, struct image *image)
{
    struct arena *arena = stack->arena;
    const struct node *entry = service_entry(service, "image");
    struct image_need need = {.entry = entry ? entry : service->node,
                              .service = service->name,
                              .name = text_in(stack, service, "image"),
                              .shown = entry && !strchr(entry->text, '$') ? entry->text : "",
                              .is_built = service_entry(service, "build"),
                              .recipe = recipe_of(stack, service),
                              .is_sandbox = is_sandbox};
    if (!entry && !need.is_built)
        return UNTESTED_BECAUSE(stack->reading,
                                "The service %s has no image, so the file is laid over another. To "
                                "test it, name both in their order.",
                                service->name);
    if (need.is_built)
        need.build =
            arena_format(arena, "docker compose -p scan %s build %s", flags, service->name);
    if (need.is_built && !entry)
        need.shown = arena_format(arena, "scan-%s", service->name);
    const char *proxy = proxy_folder_of(stack, service);
    if (!proxy)
        return images_provide(stack->reading, &need, image);
    *image = (struct image){PROXY_IMAGE, false};
    bool is_built = need.recipe && !proxy_has_own_recipe(stack->reading->scan, proxy);
    return proxy_take(stack->reading, proxy, is_built) < 0 ? -1
           : is_built ? images_provide(stack->reading, &need, image)
                      : 0;
}

/* A stand-in does what other services wait for: it is healthy, or it ends well. */
static const char *override_for(struct stack *stack, const struct service *service, bool is_sandbox,
                                struct image image)
{
    bool is_owner = image.is_stand_in && is_sandbox &&
                    images_stand_in_as_owner(stack->reading, identity_options(stack, service));
    return arena_format(
        stack->arena, "  \"%s\":\n    image: \"%s\"\n    pull_policy: never\n%s%s%s%s%s",
        service->name, image.tag, service_entry(service, "build") ? "    build: !reset null\n" : "",
        service_entry(service, "profiles") ? "    profiles: !reset []\n" : "",
        !image.is_stand_in ? ""
        : service->is_awaited && !is_sandbox
            ? "    entrypoint: []\n    command: [\"true\"]\n    restart: \"no\"\n"
            : "    entrypoint: []\n    command: [sleep, infinity]\n    init: true\n",
        image.is_stand_in && service->needs_health ? HEALTHY_ONCE : "",
        is_owner ? "    user: " WORLD_USER "\n" : "");
}

/* The sandbox comes last, and so takes an image that no other service is named for. Adds each
 * service's part of the override file. */
static int provide_images(struct stack *stack, const struct service *sandbox, const char *flags,
                          struct composition *composition, struct texts *parts)
{
    struct arena *arena = stack->arena;
    FOR_EACH (service, stack->services)
        if (service->is_started && service_entry(service, "build") &&
            service_entry(service, "image"))
            APPEND(arena, stack->reading->containers.own_images,
                   image_with_tag(arena, text_in(stack, service, "image")));
    for (int is_sandbox = 0; is_sandbox <= 1; is_sandbox++) {
        FOR_EACH (service, stack->services) {
            struct image image;
            if ((service == sandbox) != is_sandbox || !service->is_started)
                continue;
            int result = provide_image(stack, service, flags, is_sandbox, &image);
            if (result != 0)
                return result;
            APPEND(arena, *parts, override_for(stack, service, is_sandbox, image));
            composition->stays_up = image.is_stand_in;
            composition->image =
                image.is_stand_in || text_equal(image.tag, BASE_IMAGE) ? "-" : image.tag;
        }
    }
    return 0;
}

static void take_sandbox(struct stack *stack, const struct service *sandbox,
                         struct composition *composition)
{
    struct arena *arena = stack->arena;
    struct setup *setup = stack->reading->setup;
    const char *command =
        arena_format(arena, "%s %s", node_words(arena, service_entry(sandbox, "entrypoint")),
                     node_words(arena, service_entry(sandbox, "command")));
    const char *user = node_text(service_entry(sandbox, "user"), "");
    const struct node *limit = node_at(service_entry(sandbox, "deploy"), "resources/limits/memory");
    limit = service_entry(sandbox, "mem_limit") ? service_entry(sandbox, "mem_limit") : limit;
    composition->stays_up |=
        pattern_matches("sleep +(inf|[0-9]{3})|tail +-[fF]|while +(true|sleep|:)", command) ||
        text_equal(text_in(stack, sandbox, "tty"), "true");
    composition->service = sandbox->name;
    setup->service = sandbox->node;
    FOR_EACH (service, stack->services)
        if (service != sandbox)
            APPEND(arena, setup->other_services, service->node);
    if (pattern_matches("^[a-z][a-z0-9_-]*$", user) && !text_equal(user, "root"))
        setup->home = arena_format(arena, "/home/%s", user);
    if (limit)
        profile_fit_memory(setup->profile, arena_format(arena, "--memory=%s",
                                                        variables_fill(stack->reading, limit,
                                                                       limit->text, USE_NUMBER)));
}

const char *compose_suggest_service(struct scan *scan, const struct kind *kind, struct texts files)
{
    struct stack stack = {.reading = reading_begin(scan, kind), .arena = scan->arena};
    if (!stack.reading || stack_read(&stack, files) < 0)
        return NULL;
    services_prepare(&stack);
    sandbox_of(&stack, NULL, "", "");
    return stack.suggested;
}

int compose_take(struct reading *reading, struct composition *composition)
{
    struct arena *arena = reading->arena;
    struct stack stack = {.reading = reading, .arena = arena};
    struct texts flags = {0}, typed = {0}, names = {0}, parts = {0};
    if (stack_read(&stack, composition->files) < 0)
        return -1;
    FOR_EACH (file, composition->files) {
        APPEND(arena, flags,
               arena_format(arena, "-f %s",
                            path_word(arena, path_between(arena, reading->setup->folder, file))));
        APPEND(arena, typed, arena_format(arena, "-f %s", typed_path(reading->scan, file)));
        APPEND(arena, names, typed_path(reading->scan, file));
    }
    reading->setup->compose_flags = texts_join(arena, flags, " ");
    variables_of_tool(reading, "COMPOSE_ENV_FILES");
    services_prepare(&stack);
    const char *root = typed_path(reading->scan, reading->scan->project->base);
    if (!text_equal(root, "."))
        APPEND(arena, names, arena_format(arena, "--workspace %s", root));
    struct service *sandbox =
        sandbox_of(&stack, composition->service,
                   project_name(reading->scan->project, FIRST(composition->files)),
                   texts_join(arena, names, " "));
    if (!sandbox)
        return UNTESTED;
    services_choose(&stack, sandbox, composition->started);
    FOR_EACH (service, stack.services)
        if (service_take(&stack, service, service == sandbox) != 0)
            return UNTESTED;
    APPEND(arena, parts, "services:\n");
    int result =
        provide_images(&stack, sandbox, texts_join(arena, typed, " "), composition, &parts);
    if (result != 0)
        return result;
    take_sandbox(&stack, sandbox, composition);
    if (reading->setup->proxy_folder)
        proxy_note_ways_out(&stack, sandbox);
    if (mounts_place_runner(reading))
        APPEND(arena, parts,
               "    volumes: [\"${SANDSIEVE_TOP}/" WORLD_STAGE ":" OWN_TARGET "/" WORLD_STAGE
               ":ro\"]\n");
    reading_place(reading, COMPOSE_OVERRIDE, texts_join(arena, parts, ""));
    return 0;
}
