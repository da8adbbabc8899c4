/* The everyday proxy among a stack's services. */
#include "scan/compose/compose.h"

#include "scan/proxy/holding.h"

const char *proxy_folder_of(const struct stack *stack, const struct service *service)
{
    const char *folder = NULL;
    FOR_EACH (entry, service->entries)
        if (text_equal(service->name, PROXY_SERVICE) && text_equal(entry->node->key, "build"))
            folder = pattern_matches("^[^$]+$", entry->node->text)
                         ? path_from(stack->arena, entry->base, entry->node->text)
                         : NULL;
    return folder && project_file(stack->reading->scan->project,
                                  path_from(stack->arena, folder, "allowed-hosts"))
               ? folder
               : NULL;
}

/* The sandbox reaches the other services, and no payload knows how to ask one for a way out. */
void proxy_note_ways_out(struct stack *stack, const struct service *sandbox)
{
    FOR_EACH (service, stack->services) {
        struct entries networks = service_items(stack->arena, service, "networks");
        bool is_reached = false;
        FOR_EACH (network, networks)
            is_reached |=
                text_equal(text_or(network->node->key, network->node->text), PROXY_NETWORK);
        if (is_reached && networks.count > 1 && service != sandbox &&
            !proxy_folder_of(stack, service))
            APPEND(stack->arena, stack->reading->setup->cautions,
                   arena_format(stack->arena,
                                "The sandbox reaches the service %s, which has a network of its "
                                "own. If that runs commands for its clients, it is a way around "
                                "the proxy.",
                                service->name));
    }
}

int compose_take_proxy(struct reading *reading, const char *path)
{
    struct stack stack = {.reading = reading, .arena = reading->arena};
    if (stack_read(&stack, (struct texts){&path, 1}) < 0)
        return -1;
    services_prepare(&stack);
    FOR_EACH (service, stack.services) {
        const char *folder = proxy_folder_of(&stack, service);
        int result = service_take(&stack, service, false);
        if (result != 0 || (folder && (result = proxy_take(reading, folder, false)) != 0))
            return result;
    }
    return 0;
}
