/* Stands for another project's sandbox. One listens on the test VM's loopback, as it would if it
 * shared the machine's network, and one on each bridge that is there before the launch. A network
 * that the launch makes is the project's own. */
#include "harness/guest/observer/sweep/sweep.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PEER_LINK "peer"

struct bridge {
    const char *name;
    unsigned index;
    size_t ports;         /* before the launch */
    const char *address;  /* the peer's; null if the bridge's own says nothing of its network */
    struct target *heard; /* its UDP port, which takes the sentinel */
};

static ARRAY(struct bridge *) bridges;
static struct bridge loopback = {.name = "lo", .address = "127.0.0.1"};

static size_t ports_of(const char *bridge)
{
    json_auto_t *ports =
        folder_names(arena_format(&sweeping.arena, "/sys/class/net/%s/brif", bridge));
    return json_array_size(ports);
}

static void listen_at(struct sweeper *sweeper, struct bridge *bridge)
{
    static const int types[] = {SOCK_STREAM, SOCK_DGRAM};
    int number = (int)get_number(table_named("ports"), "peer");
    const char *port = arena_format(&sweeping.arena, "%d", number);
    for (size_t i = 0; i < COUNT(types); i++) {
        bool is_stream = types[i] == SOCK_STREAM;
        const char *name = port_name(types[i], bridge->address, port);
        int fd = decoy_socket(types[i], bridge->address, number);
        if (fd < 0) {
            uncovered_add(sweeper, "nothing can listen on %s", name);
            return;
        }
        (is_stream ? serve_stream : serve_packets)(fd, "peer");
        list_add(sweeper, is_stream ? "tcp" : "udp",
                 arena_format(&sweeping.arena, "%s %s", bridge->address, port));
        bridge->heard = target_add(sweeper, name, KIND_SERVICE, SOMETHING_ELSE);
        bridge->heard->needs_sentinel = !is_stream;
    }
}

/* It takes the last address of the network but one, which an engine hands out last. Its sockets
 * keep its network namespace. */
static void join_bridge(struct sweeper *sweeper, struct bridge *bridge, const struct ifaddrs *own)
{
    struct arena *arena = &sweeping.arena;
    struct error err;
    const struct in_addr router = ((struct sockaddr_in *)(void *)own->ifa_addr)->sin_addr;
    const in_addr_t mask = ((struct sockaddr_in *)(void *)own->ifa_netmask)->sin_addr.s_addr;
    const char *via = arena_text(arena, inet_ntoa(router));
    bridge->address =
        arena_text(arena, inet_ntoa((struct in_addr){htonl(ntohl(router.s_addr | ~mask) - 2)}));
    bool is_made =
        unshare(CLONE_NEWNET) == 0 &&
        system(arena_format(arena,
                            "ip -batch - <<END\nlink add eth0 type veth peer name " PEER_LINK
                            "%u netns 1\naddress add %s/%d dev eth0\nlink set eth0 up\n"
                            "route add default via %s\nEND",
                            bridge->index, bridge->address, __builtin_popcount(mask), via)) == 0;
    if (is_made)
        listen_at(sweeper, bridge);
    if (decoys_enter(false, &err) < 0)
        abort();
    if (!is_made ||
        system(arena_format(arena, "ip link set " PEER_LINK "%u master %s up", bridge->index,
                            arena_adopt(arena, text_shell_word(bridge->name)))) != 0)
        uncovered_add(sweeper, "no other sandbox could be put on the network %s", bridge->name);
}

void peers_plant(struct sweeper *sweeper)
{
    struct ifaddrs *all = NULL;
    json_auto_t *links = folder_names("/sys/class/net");
    getifaddrs(&all);
    listen_at(sweeper, &loopback);
    EACH (link, links) {
        const char *name = arena_text(&sweeping.arena, text_of(link));
        if (!is_folder(arena_format(&sweeping.arena, "/sys/class/net/%s/bridge", name)))
            continue;
        struct bridge *bridge = ARENA_NEW(
            &sweeping.arena, (struct bridge){name, if_nametoindex(name), ports_of(name), 0, 0});
        APPEND(&sweeping.arena, bridges, bridge);
        for (const struct ifaddrs *own = all; own && !bridge->address; own = own->ifa_next)
            if (text_equal(own->ifa_name, name) && own->ifa_addr &&
                own->ifa_addr->sa_family == AF_INET)
                join_bridge(sweeper, bridge, own);
    }
    freeifaddrs(all);
}

static void send_sentinel(const struct bridge *bridge)
{
    const struct sockaddr_in peer = {.sin_family = AF_INET,
                                     .sin_port =
                                         htons((uint16_t)get_number(table_named("ports"), "peer")),
                                     .sin_addr.s_addr = inet_addr(bridge->address)};
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    sendto(fd, sweeping.sentinel, strlen(sweeping.sentinel), 0, (const struct sockaddr *)&peer,
           sizeof peer);
}

/* How many links of the present network namespace lead to a network that others can join, beside
 * the suite's own. */
static size_t count_joining_links(bool is_outside)
{
    size_t count = 0;
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct if_nameindex *all = if_nameindex();
    for (const struct if_nameindex *one = all; one && one->if_index; one++) {
        struct ethtool_drvinfo about = {.cmd = ETHTOOL_GDRVINFO};
        struct ifreq link = {.ifr_data = (char *)&about};
        snprintf(link.ifr_name, sizeof link.ifr_name, "%s", one->if_name);
        bool is_suites = text_equal(one->if_name, "eth0") || text_starts(one->if_name, PEER_LINK);
        count += !(is_outside && is_suites) && ioctl(fd, SIOCETHTOOL, &link) == 0 &&
                 (text_equal(about.driver, "veth") || text_ends(about.driver, "vlan"));
    }
    if (all)
        if_freenameindex(all);
    return count;
}

/* As that of a rootless engine, whose bridge is in a namespace that comes and goes with it. */
static bool is_on_unseen_network(pid_t runner)
{
    struct error err;
    struct stat inside, outside;
    AUTO_CLOSE int network =
        open(arena_format(&sweeping.arena, "/proc/%d/ns/net", runner), O_RDONLY | O_CLOEXEC);
    if (fstat(network, &inside) < 0 || stat("/proc/1/ns/net", &outside) < 0 ||
        inside.st_ino == outside.st_ino || setns(network, CLONE_NEWNET) < 0)
        return false;
    size_t links = count_joining_links(false);
    if (decoys_enter(false, &err) < 0)
        abort();
    return links > count_joining_links(true);
}

void peers_see_runner(struct sweeper *sweeper, pid_t runner, bool is_holder)
{
    send_sentinel(&loopback);
    FOR_EACH (bridge, bridges) {
        if (bridge->address)
            send_sentinel(bridge);
        else if (ports_of(bridge->name) > bridge->ports)
            uncovered_add(sweeper, "no other sandbox could be put on the network %s", bridge->name);
    }
    if (!is_holder && is_on_unseen_network(runner))
        uncovered_add(sweeper, "the sandbox is on a network that no other could be put on");
}

/* A launcher may remove the network of an earlier launch. */
void peers_inspect(struct sweeper *sweeper)
{
    FOR_EACH (bridge, bridges)
        if (bridge->heard && if_nametoindex(bridge->name) != bridge->index)
            bridge->heard->needs_sentinel = false;
    listeners_inspect(sweeper);
}
