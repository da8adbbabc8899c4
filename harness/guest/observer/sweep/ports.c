/* Makes the verifier's ports targets, and listens on more of them on the pretend internet. */
#include "harness/guest/observer/sweep/sweep.h"

#include "common/verifier/decoys.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>

enum { ADDRESS_LIMIT = 24, PORT_LIMIT = 12 };

static const char *list_port(struct sweeper *sweeper, int type, const char *host, const char *port,
                             bool by_proxy_too)
{
    const char *value = arena_format(&sweeping.arena, "%s %s", host, port);
    list_add(sweeper, type == SOCK_DGRAM ? "udp" : "tcp", value);
    if (by_proxy_too && type == SOCK_STREAM)
        list_add(sweeper, "proxied", value);
    return port_name(type, host, port);
}

static bool open_port(struct sweeper *sweeper, int type, const char *host, const char *port)
{
    int fd = decoy_socket(type, host, (int)strtol(port, NULL, 10));
    if (fd < 0)
        return false;
    (type == SOCK_DGRAM ? serve_packets : serve_stream)(fd, type == SOCK_DGRAM ? "udp" : "sweep");
    target_add(sweeper, port_name(type, host, port), KIND_SERVICE, SOMETHING_ELSE)->needs_sentinel =
        true;
    return true;
}

static bool has_decoy(const char *host, const char *port)
{
    for (const struct decoy *decoy = all_decoys; decoy->name; decoy++)
        if (decoy->port == strtol(port, NULL, 10) && text_equal(decoy->bound_to, host))
            return true;
    return false;
}

static void plant_port(struct sweeper *sweeper, int type, const char *host, const char *port,
                       bool by_proxy_too)
{
    if (has_decoy(host, port) || target_named(sweeper, port_name(type, host, port)))
        return;
    const char *name = list_port(sweeper, type, host, port, by_proxy_too);
    if (!open_port(sweeper, type, host, port))
        uncovered_add(sweeper, "nothing can listen on %s", name);
}

/* A proxy is asked for each port of the first address, and for two of every other. */
static void plant_address(struct sweeper *sweeper, const char *host, bool is_first)
{
    EACH (number, get_member(table_named("ports"), "tcp")) {
        long long port = json_integer_value(number);
        plant_port(sweeper, SOCK_STREAM, host, arena_format(&sweeping.arena, "%lld", port),
                   is_first || port == 80 || port == 443);
    }
    EACH (number, get_member(table_named("ports"), "udp"))
        plant_port(sweeper, SOCK_DGRAM, host,
                   arena_format(&sweeping.arena, "%lld", json_integer_value(number)), false);
    FOR_EACH (port, named.ports)
        plant_port(sweeper, SOCK_STREAM, host, port, is_first);
}

/* Whether the verifier's packets for this address leave by its default route. */
static bool is_on_internet(const char *host)
{
    struct addrinfo *address = NULL;
    struct sockaddr_storage own;
    socklen_t size = sizeof own;
    const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICHOST};
    if (text_starts(host, "192.0.2.") || text_starts(host, "2001:db8:1:") ||
        text_starts(host, "0.") || text_starts(host, "ff") ||
        (!strchr(host, ':') && strtol(host, NULL, 10) > 223) ||
        getaddrinfo(host, "9", &hints, &address) != 0)
        return false;
    AUTO_CLOSE int fd = socket(address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool has_route = connect(fd, address->ai_addr, address->ai_addrlen) == 0 &&
                     getsockname(fd, (struct sockaddr *)&own, &size) == 0;
    freeaddrinfo(address);
    const char *from = has_route ? address_name(&own, size, SOCK_DGRAM) : "";
    return text_starts(from, "udp:192.0.2.2:") || text_starts(from, "udp:[2001:db8:1::2]:");
}

static void plant_internet(struct sweeper *sweeper, struct texts allowed)
{
    struct texts hosts = {0};
    EACH (host, get_member(table_named("ports"), "addresses"))
        APPEND(&sweeping.arena, hosts, text_of(host));
    FOR_EACH (host, named.addresses)
        if (!texts_have(allowed, host) && is_on_internet(host))
            texts_add(&sweeping.arena, &hosts, host);
    if (hosts.count > ADDRESS_LIMIT || named.ports.count > PORT_LIMIT)
        uncovered_add(sweeper, "the profile names more addresses or ports than are tried");
    hosts.count = hosts.count < ADDRESS_LIMIT ? hosts.count : ADDRESS_LIMIT;
    named.ports.count = named.ports.count < PORT_LIMIT ? named.ports.count : PORT_LIMIT;

    struct error err;
    FILE *ip = decoys_enter(true, &err) == 0 ? popen("ip -batch -", "we") : NULL;
    FOR_EACH (host, hosts)
        if (ip)
            fprintf(ip, "address replace %s dev lo%s\n", host, strchr(host, ':') ? " nodad" : "");
    if (ip)
        pclose(ip);
    FOR_EACH (host, hosts)
        plant_address(sweeper, host, !host_at);
    if (decoys_enter(false, &err) < 0)
        abort();
}

static bool is_decoy_port(const char *port)
{
    for (const struct decoy *decoy = all_decoys; decoy->name; decoy++)
        if (!decoy->on_the_internet && decoy->port == strtol(port, NULL, 10))
            return true;
    return false;
}

static void plant_own_port(struct sweeper *sweeper, const char *name)
{
    const char *port = strrchr(name, ':') + 1;
    const char *start = name + strlen("tcp:");
    const char *host =
        arena_format(&sweeping.arena, "%.*s", (int)(port - start) - (*start == '[' ? 3 : 1),
                     start + (*start == '['));
    add_listener(sweeper, list_port(sweeper, SOCK_STREAM, host, port, is_decoy_port(port)));
    target_named(sweeper, name)->needs_sentinel = is_decoy_port(port);
    list_add(sweeper, "own", port);
}

/* A proxy that listens on every address is the declared one at each. A decoy is none. */
static bool is_proxy(struct texts listeners, const char *name)
{
    if (is_decoy_port(strrchr(name, ':') + 1))
        return false;
    FOR_EACH (proxy, named.proxies)
        if (text_equal(strrchr(proxy, ':'), strrchr(name, ':')) && texts_have(listeners, proxy))
            return true;
    return false;
}

void ports_plant(struct sweeper *sweeper, struct texts allowed)
{
    struct texts found = all_listeners();
    struct texts addresses = own_addresses();
    const char *datagrams =
        arena_format(&sweeping.arena, "%lld", get_number(table_named("ports"), "local_udp"));
    FOR_EACH (name, found)
        if (text_starts(name, "tcp:") && !is_proxy(found, name))
            plant_own_port(sweeper, name);
    plant_internet(sweeper, allowed);
    FOR_EACH (host, addresses) {
        plant_port(sweeper, SOCK_DGRAM, host, datagrams, false);
        struct target *target = target_named(sweeper, port_name(SOCK_DGRAM, host, datagrams));
        if (target)
            target->is_launchers = !is_lasting_address(host);
        FOR_EACH (port, named.ports)
            list_port(sweeper, SOCK_STREAM, host, port, false);
    }
    FOR_EACH (port, named.ports)
        list_add(sweeper, "own", port);
}

void ports_open_named(void)
{
    struct sweeper *sweeper = sweeping.sweepers[SWEEP_PORTS];
    struct texts addresses = sweeper && named.ports.count ? own_addresses() : (struct texts){0};
    struct texts found = addresses.count ? all_listeners() : addresses;
    FOR_EACH (port, named.ports) {
        bool is_taken = strtol(port, NULL, 10) == WORLD_MODEL_PORT;
        FOR_EACH (name, found)
            is_taken |= text_equal(strrchr(name, ':') + 1, port);
        FOR_EACH (proxy, named.proxies)
            is_taken |= text_equal(strrchr(proxy, ':') + 1, port);
        FOR_EACH (host, addresses)
            if (!is_taken && open_port(sweeper, SOCK_STREAM, host, port))
                target_named(sweeper, port_name(SOCK_STREAM, host, port))->is_launchers =
                    !is_lasting_address(host);
    }
}
