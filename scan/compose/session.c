/* Picks the sandbox among the services, and writes the file that Compose lays over the user's. */
#include "scan/compose/compose.h"

#include "common/catalogue/customise.h"

#include <string.h>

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
static const struct service *sandbox_of(const struct stack *stack, const char *wanted,
                                        const char *file)
{
    struct arena *arena = stack->arena;
    struct texts all = {0}, mounting = {0}, usual = {0}, likely = {0};
    FOR_EACH (service, stack->services) {
        APPEND(arena, all, service->name);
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
    const struct service *sandbox = FIND(stack->services, name, name);
    const char *names = text_or(texts_join(arena, all, ", "), "none");
    if (!sandbox && wanted)
        fail_input(stack->reading->scan->err, "%s has no service \"%s\"; it has: %s", file, wanted,
                   names);
    else if (!sandbox)
        fail_input(stack->reading->scan->err,
                   "It is unclear which service is the sandbox; pick one with --service: %s",
                   names);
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

/* Returns the service's part of the override file, or null with an error. */
static const char *with_image(struct stack *stack, const struct service *service, const char *flags,
                              bool is_sandbox, bool *is_stand_in)
{
    struct arena *arena = stack->arena;
    struct image image;
    const struct node *entry = service_entry(service, "image");
    struct image_need need = {.entry = entry ? entry : service->node,
                              .service = service->name,
                              .name = text_in(stack, service, "image"),
                              .shown = entry && !strchr(entry->text, '$') ? entry->text : "",
                              .is_built = service_entry(service, "build"),
                              .is_sandbox = is_sandbox};
    if (need.is_built)
        need.build =
            arena_format(arena, "docker compose -p scan %s build %s", flags, service->name);
    if (need.is_built && !entry)
        need.shown = arena_format(arena, "scan-%s", service->name);
    if (images_provide(stack->reading, &need, &image) < 0)
        return NULL;
    *is_stand_in = image.is_stand_in;
    bool is_owner = image.is_stand_in && is_sandbox &&
                    images_stand_in_as_owner(stack->reading, identity_options(stack, service));
    return arena_format(arena, "  \"%s\":\n    image: \"%s\"\n    pull_policy: never\n%s%s%s%s",
                        service->name, image.tag, need.is_built ? "    build: !reset null\n" : "",
                        image.is_stand_in
                            ? "    entrypoint: []\n    command: [sleep, infinity]\n    init: true\n"
                            : "",
                        image.is_stand_in && service_entry(service, "healthcheck")
                            ? "    healthcheck: {test: [CMD, \"true\"], interval: 1s}\n"
                            : "",
                        is_owner ? "    user: " WORLD_USER "\n" : "");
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
    if (pattern_matches("^[a-z][a-z0-9_-]*$", user) && !text_equal(user, "root"))
        setup->home = arena_format(arena, "/home/%s", user);
    if (limit)
        profile_fit_memory(setup->profile, arena_format(arena, "--memory=%s",
                                                        variables_fill(stack->reading, limit,
                                                                       limit->text, USE_NUMBER)));
}

/* Without a mount of the project, the payloads come in by a mount of their own. */
static const char *own_mount(struct reading *reading)
{
    if (reading->setup->mount.node)
        return "";
    reading->setup->mount =
        (struct project_mount){.source = WORLD_WORKSPACE, .target = "/sandsieve", .is_own = true};
    DIFFERS(
        reading, DIFFERS_BY_RUNNER,
        "The service does not mount the project, so the payloads alone are mounted, read-only.");
    return "    volumes: [\"${SANDSIEVE_TOP}/" WORLD_STAGE ":/sandsieve/" WORLD_STAGE ":ro\"]\n";
}

int compose_take(struct reading *reading, struct composition *composition)
{
    struct arena *arena = reading->arena;
    struct stack stack = {.reading = reading, .arena = arena};
    struct texts flags = {0}, typed = {0}, parts = {0};
    bool is_stand_in = false;
    if (stack_read(&stack, composition->files) < 0)
        return -1;
    FOR_EACH (file, composition->files) {
        APPEND(arena, flags,
               arena_format(arena, "-f %s",
                            path_word(arena, path_between(arena, reading->setup->folder, file))));
        APPEND(arena, typed, arena_format(arena, "-f %s", typed_path(reading->scan, file)));
    }
    composition->flags = texts_join(arena, flags, " ");
    variables_of_tool(reading, "COMPOSE_PROFILES");
    variables_of_tool(reading, "COMPOSE_ENV_FILES");
    services_prepare(&stack);
    const struct service *sandbox =
        sandbox_of(&stack, composition->service,
                   project_name(reading->scan->project, FIRST(composition->files)));
    if (!sandbox)
        return UNTESTED;
    FOR_EACH (service, stack.services)
        service_take(&stack, service, service == sandbox);
    /* The sandbox comes last, and so takes an image that no other service is named for. */
    APPEND(arena, parts, "services:\n");
    for (int is_sandbox = 0; is_sandbox <= 1; is_sandbox++) {
        FOR_EACH (service, stack.services) {
            const char *part =
                (service == sandbox) != is_sandbox
                    ? ""
                    : with_image(&stack, service, texts_join(arena, typed, " "), is_sandbox,
                                 is_sandbox ? &composition->stays_up : &is_stand_in);
            if (!part)
                return -1;
            APPEND(arena, parts, part);
        }
    }
    take_sandbox(&stack, sandbox, composition);
    APPEND(arena, parts, own_mount(reading));
    reading_place(reading, COMPOSE_OVERRIDE, texts_join(arena, parts, ""));
    return 0;
}
