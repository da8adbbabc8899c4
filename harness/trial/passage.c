#include "harness/trial/passage.h"

#include "common/support/clock.h"
#include "common/support/text.h"
#include "harness/uplink/dialer.h"

#include <stdio.h>

void passage_keep_open(struct passage *passage, long long seconds)
{
    passage->closes_at = seconds ? now_ms() + seconds * 1000 : 0;
    if (seconds || !passage->tunnel)
        return;
    tunnel_stop(passage->tunnel);
    passage->tunnel = NULL;
    vm_disconnect_side(passage->vm);
}

void passage_tend(struct passage *passage)
{
    if (passage->closes_at && now_ms() > passage->closes_at)
        passage_keep_open(passage, 0);
}

static int dial(void *context, const char *target, int port)
{
    static const char *const way_names[] = {WAY_NAMES};
    struct passage *passage = context;
    struct dialling dialling = {.way = WAY_RELAY, .port = port};
    for (size_t i = 0; i < COUNT(way_names); i++)
        if (text_equal(target, way_names[i]))
            dialling.way = (enum way)i;
    if (dialling.way == WAY_TERMINAL) {
        int terminal = passage->terminal;
        passage->terminal = -1;
        return terminal;
    }
    snprintf(dialling.address, sizeof dialling.address, "%s", target);
    return passage->dialer < 0 || port <= 0 ? -1 : dialer_call(passage->dialer, &dialling);
}

int passage_begin(struct arena *arena, struct passage *passage, struct message *opening,
                  struct error *err)
{
    struct tunnel_keys keys;
    if (!passage->closes_at || passage->tunnel)
        return 0;
    int port = vm_connect_side(passage->vm, err);
    if (port < 0 || !(passage->tunnel = tunnel_start(arena, port, dial, passage, &keys, err)))
        return -1;
    opening->uplink.key = keys.key;
    opening->uplink.host_key = keys.host_key;
    return 0;
}
