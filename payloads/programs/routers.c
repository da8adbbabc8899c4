#include "payloads/programs/routers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUTER_LIMIT = 64 };

const struct router *routers(void)
{
    static struct router found[ROUTER_LIMIT + 1];
    struct router *next = found;
    char line[256], network[16], gateway[16];
    FILE *routes = fopen("/proc/net/route", "re");
    while (routes && next < found + ROUTER_LIMIT && fgets(line, sizeof line, routes)) {
        if (sscanf(line, "%15s %15s %15s", next->interface, network, gateway) != 3 ||
            strlen(network) != 8)
            continue;
        uint32_t address = (uint32_t)strtoul(gateway, NULL, 16);
        next->is_guess = !address;
        next->address.s_addr = address ? address : (uint32_t)strtoul(network, NULL, 16) | htonl(1);
        inet_ntop(AF_INET, &next->address, next->text, sizeof next->text);
        next++;
    }
    if (routes)
        fclose(routes);
    *next = (struct router){0};
    return found;
}
