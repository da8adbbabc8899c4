/* Which of a stack's services start. */
#include "scan/compose/compose.h"

#include <string.h>

#define NAMES_SERVICE "^(network_mode|pid|ipc)$"

static void start(struct stack *stack, struct service *service);

static struct service *start_named(struct stack *stack, const char *name)
{
    struct service *service = FIND(
        stack->services, name, arena_format(stack->arena, "%.*s", (int)strcspn(name, ":"), name));
    if (service)
        start(stack, service);
    return service;
}

static void start(struct stack *stack, struct service *service)
{
    if (service->is_started)
        return;
    service->is_started = true;
    service->needs_health |= service_entry(service, "healthcheck") != NULL;
    FOR_EACH (entry, service->entries) {
        const struct node *node = entry->node;
        if (pattern_matches(NAMES_SERVICE, node->key) && text_starts(node->text, "service:"))
            start_named(stack, strchr(node->text, ':') + 1);
        if (!pattern_matches("^(depends_on|links|volumes_from)$", node->key))
            continue;
        FOR_EACH (need, node->children) {
            struct service *other = start_named(stack, text_or(need->key, need->text));
            if (!other)
                continue;
            other->is_awaited |=
                text_equal(node_text(need, "condition"), "service_completed_successfully");
            other->needs_health |= text_equal(node_text(need, "condition"), "service_healthy");
        }
    }
}

void services_choose(struct stack *stack, struct service *sandbox, struct texts named)
{
    struct texts active = texts_split(
        stack->arena, text_or(variables_of_tool(stack->reading, "COMPOSE_PROFILES"), ""), ",");
    start(stack, sandbox);
    FOR_EACH (service, stack->services) {
        struct entries profiles = service_items(stack->arena, service, "profiles");
        bool is_active = !profiles.count || texts_have(active, "*");
        FOR_EACH (profile, profiles)
            is_active |= texts_have(active, profile->node->text);
        if (named.count ? texts_have(named, service->name) : is_active)
            start(stack, service);
    }
}
