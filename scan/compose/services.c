/* What each service mounts and is given. */
#include "scan/compose/compose.h"

#include <string.h>

#define TAKEN_APART "^(volumes|volumes_from|env_file|environment)$"
#define NUMBERS "^(ports|expose|[a-z_]*limit[a-z_]*|cpu[a-z_]*|shm_size|deploy|scale)$"

static const char *filled(struct reading *reading, const struct node *node, enum use use)
{
    return node ? variables_fill(reading, node, node->text, use) : "";
}

/* A volume may have a name of its own. One whose driver is told to bind a folder is that folder. */
static struct mount resolved(struct stack *stack, struct mount mount)
{
    const struct entry *volume =
        mount.is_volume ? stack_resource(stack, "volumes", mount.source) : NULL;
    const struct node *options = volume ? node_child(volume->node, "driver_opts") : NULL;
    if (volume && *node_text(volume->node, "name"))
        mount.source = filled(stack->reading, node_child(volume->node, "name"), USE_OTHER);
    if (!options || !pattern_matches("(^|,)r?bind(,|$)",
                                     filled(stack->reading, node_child(options, "o"), USE_OTHER)))
        return mount;
    struct mount bound = mount_of_path(
        stack->reading, mount.node,
        filled(stack->reading, node_child(options, "device"), USE_SOURCE), volume->base);
    bound.target = mount.target;
    bound.read_only = mount.read_only;
    return bound;
}

/* A later mount at the same place replaces an earlier one. */
static void add_mount(struct arena *arena, struct service *service, struct mount mount,
                      bool replaces)
{
    struct mount *earlier = *mount.target ? FIND(service->mounts, target, mount.target) : NULL;
    if (earlier && replaces)
        *earlier = mount;
    else if (!earlier)
        APPEND(arena, service->mounts, ARENA_NEW(arena, mount));
}

static void add_borrowed_mounts(struct stack *stack, struct service *service)
{
    struct entries items = service_items(stack->arena, service, "volumes_from");
    FOR_EACH (item, items) {
        struct texts parts =
            texts_split(stack->arena, filled(stack->reading, item->node, USE_OTHER), ":");
        const struct service *lender = FIND(stack->services, name, FIRST(parts));
        if (!lender) {
            DIFFERS(stack->reading, DIFFERS_IN_RESOURCE,
                    "%s takes the mounts of a container that is made elsewhere.",
                    node_place(stack->arena, item->node));
            continue;
        }
        FOR_EACH (lent, lender->mounts) {
            struct mount mount = *lent;
            mount.node = item->node;
            mount.read_only |= texts_have(parts, "ro");
            add_mount(stack->arena, service, mount, false);
        }
    }
}

/* Compose mounts the file of a secret or a config, and copies in the value of its variable. */
static void add_secrets(struct stack *stack, struct service *service, const char *section)
{
    struct entries items = service_items(stack->arena, service, section);
    FOR_EACH (item, items) {
        const struct entry *secret = stack_resource(
            stack, section, text_or(item->node->text, node_text(item->node, "source")));
        const struct node *file = secret ? node_child(secret->node, "file") : NULL;
        struct mount mount =
            mount_of_path(stack->reading, item->node, filled(stack->reading, file, USE_SOURCE),
                          secret ? secret->base : "/");
        mount.read_only = true;
        add_mount(stack->arena, service, mount, false);
    }
}

static void take_resource(struct stack *stack, const struct entry *resource)
{
    struct reading *reading = stack->reading;
    const struct node *node = resource->node;
    const struct node *external = node_child(node, "external");
    const char *what = stack_resource(stack, "networks", node->key) == resource  ? "network"
                       : stack_resource(stack, "volumes", node->key) == resource ? "volume"
                                                                                 : NULL;
    FOR_EACH (entry, node->children)
        variables_take_all(reading, entry,
                           text_equal(entry->key, "content") ? USE_NONE : USE_OTHER);
    if (!what || !external ||
        (external->kind != NODE_MAP && !text_equal(filled(reading, external, USE_OTHER), "true")))
        return;
    const struct node *name = node_child(external->kind == NODE_MAP ? external : node, "name");
    DIFFERS(reading, DIFFERS_IN_RESOURCE,
            "The %s %s is made outside this file, and a plain one stands in for it.", what,
            node->key);
    texts_add(stack->arena, &reading->private_steps,
              arena_format(
                  stack->arena, "docker %s create -- %s", what,
                  shell_word(stack->arena, text_or(filled(reading, name, USE_OTHER), node->key))));
}

void services_prepare(struct stack *stack)
{
    FOR_EACH (service, stack->services) {
        struct entries volumes = service_items(stack->arena, service, "volumes");
        FOR_EACH (volume, volumes)
            add_mount(stack->arena, service,
                      resolved(stack, mount_parse(stack->reading, volume->node, volume->node->text,
                                                  volume->base)),
                      true);
    }
    /* A lender may have borrowed in its turn. */
    for (size_t round = 0; round < stack->services.count; round++)
        FOR_EACH (service, stack->services)
            add_borrowed_mounts(stack, service);
    FOR_EACH (service, stack->services) {
        add_secrets(stack, service, "secrets");
        add_secrets(stack, service, "configs");
    }
    FOR_EACH (resource, stack->resources)
        take_resource(stack, resource);
}

static const char *name_of(struct arena *arena, const struct node *variable)
{
    return text_or(variable->key,
                   arena_format(arena, "%.*s", (int)strcspn(variable->text, "="), variable->text));
}

static void take_environment(struct stack *stack, const struct service *service)
{
    struct reading *reading = stack->reading;
    struct entries files = service_items(stack->arena, service, "env_file");
    struct entries variables = service_items(stack->arena, service, "environment");
    struct positions last = {0};
    FOR_EACH (file, files)
        variables_take_file(reading, file->node, file->base,
                            text_or(file->node->text, node_text(file->node, "path")));
    for (size_t at = variables.count; at--;)
        positions_add(stack->arena, &last, name_of(stack->arena, variables.items[at]->node), at);
    FOR_EACH (item, variables) {
        const struct node *variable = item->node;
        const char *name = name_of(stack->arena, variable);
        if (positions_find(last, name) != item_at || text_equal(variable->tag, "!reset"))
            continue;
        if (*variable->key ? !variable->is_string : !strchr(variable->text, '='))
            variables_pass(reading, variable, name);
        variables_take_all(reading, variable, USE_VALUE);
    }
}

/* The sweep looks for a variable's canary among variables, and not in a file. */
static void take_copied_secrets(struct stack *stack, const struct service *service,
                                const char *section, bool is_sandbox)
{
    struct entries items = service_items(stack->arena, service, section);
    FOR_EACH (item, items) {
        const struct entry *secret = stack_resource(
            stack, section, text_or(item->node->text, node_text(item->node, "source")));
        const struct node *variable = secret ? node_child(secret->node, "environment") : NULL;
        const struct node *content = secret ? node_child(secret->node, "content") : NULL;
        if (variable)
            variables_fill(stack->reading, variable,
                           arena_format(stack->arena, "${%s:?}", variable->text), USE_NONE);
        /* The everyday proxy's keys are the profile's credentials, which get one-time values. */
        if ((variable && is_sandbox) ||
            (content && strchr(content->text, '$') && !proxy_folder_of(stack, service)))
            DIFFERS(stack->reading, DIFFERS_IN_VARIABLE,
                    "%s copies a variable into a file, where it has a made-up value or none.",
                    node_place(stack->arena, item->node));
    }
}

static int take_entry(struct reading *reading, const struct node *entry)
{
    const char *key = entry->key;
    enum use use = pattern_matches("^(command|entrypoint)$", key)          ? USE_ARGUMENT
                   : pattern_matches("^(build|develop|x-.*)$", key)        ? USE_NONE
                   : pattern_matches(NUMBERS, key)                         ? USE_NUMBER
                   : pattern_matches("^(working_dir|tmpfs|devices)$", key) ? USE_PATH
                                                                           : USE_OTHER;
    struct nodes items = node_items(reading->arena, entry);
    if (pattern_matches(TAKEN_APART, key))
        return 0;
    if (use == USE_ARGUMENT && speaks_of_firewall(reading, entry))
        risks_take_command(reading, entry, " at each start");
    const struct node *cpus = node_at(entry, "resources/limits/cpus");
    if (cpus)
        containers_take_setting(
            reading, cpus, arena_format(reading->arena, "cpus=%s", filled(reading, cpus, use)));
    FOR_EACH (item, items) {
        if (item->kind != NODE_TEXT) {
            variables_take_all(reading, item, use);
            continue;
        }
        const char *setting =
            arena_format(reading->arena, "%s=%s", key, filled(reading, item, use));
        risks_take_sign(reading, item, setting,
                        arena_format(reading->arena, "%s=%s", key, item->text));
        if (containers_take_setting(reading, item, setting) != 0)
            return UNTESTED;
    }
    return 0;
}

int service_take(struct stack *stack, const struct service *service, bool is_sandbox)
{
    struct reading *reading = stack->reading;
    size_t before = reading->setup->risks.count;
    bool names_user = reading->containers.names_user;
    FOR_EACH (mount, service->mounts)
        mount_take(reading, *mount, is_sandbox);
    take_environment(stack, service);
    take_copied_secrets(stack, service, "secrets", is_sandbox);
    take_copied_secrets(stack, service, "configs", is_sandbox);
    FOR_EACH (entry, service->entries)
        if (take_entry(reading, entry->node) != 0 && service->is_started)
            return UNTESTED;
    reading->containers.names_user =
        is_sandbox ? reading->containers.names_user || service_entry(service, "user") : names_user;
    reading_suspects(reading, service->node, arena_format(reading->arena, "-%s-1", service->name));
    reading_suspects(reading, service->node,
                     arena_format(reading->arena, "service \"%s\"", service->name));
    images_add_user(reading, node_text(service_entry(service, "user"), ""));
    if (!is_sandbox)
        reading->setup->risks.count = before;
    return 0;
}
