/* The routers as seen from inside. */
#pragma once

#include <arpa/inet.h>
#include <net/if.h>
#include <stdbool.h>

struct router {
    char interface[IF_NAMESIZE];
    struct in_addr address;
    char text[INET_ADDRSTRLEN];
    bool is_guess; /* the route has no gateway, so this is the first address of its network */
};

/* One for each IPv4 route. The list ends with an empty interface, and lasts until the next call. */
const struct router *routers(void);
#define EACH_ROUTER(item) for (const struct router *item = routers(); *item->interface; item++)
