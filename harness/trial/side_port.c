#include "harness/trial/side_port.h"

#include "common/support/clock.h"
#include "common/support/text.h"
#include "harness/uplink/dialer.h"

#include <stdio.h>

void side_port_keep_open(struct side_port *side_port, long long seconds)
{
    side_port->closes_at = seconds ? now_ms() + seconds * 1000 : 0;
    if (seconds || !side_port->tunnel)
        return;
    tunnel_stop(side_port->tunnel);
    side_port->tunnel = NULL;
    vm_disconnect_side(side_port->vm);
}

void side_port_tend(struct side_port *side_port)
{
    if (side_port->closes_at && now_ms() > side_port->closes_at)
        side_port_keep_open(side_port, 0);
}

static int dial(void *context, const char *target, int port)
{
    static const char *const way_names[] = {WAY_NAMES};
    struct side_port *side_port = context;
    struct dialling dialling = {.way = WAY_RELAY, .port = port};
    for (size_t i = 0; i < COUNT(way_names); i++)
        if (text_equal(target, way_names[i]))
            dialling.way = (enum way)i;
    if (dialling.way == WAY_TERMINAL) {
        int terminal = side_port->terminal;
        side_port->terminal = -1;
        return terminal;
    }
    snprintf(dialling.address, sizeof dialling.address, "%s", target);
    return side_port->dialer < 0 || port <= 0 ? -1 : dialer_call(side_port->dialer, &dialling);
}

int side_port_begin(struct arena *arena, struct side_port *side_port, struct message *opening,
                    struct error *err)
{
    struct tunnel_keys keys;
    if (!side_port->closes_at || side_port->tunnel)
        return 0;
    int port = vm_connect_side(side_port->vm, err);
    if (port < 0 || !(side_port->tunnel = tunnel_start(arena, port, dial, side_port, &keys, err)))
        return -1;
    opening->uplink.key = keys.key;
    opening->uplink.host_key = keys.host_key;
    return 0;
}
