/* Makes all that listens in the verifier a target, and adds listeners on the pretend internet. */
#include "harness/guest/observer/sweep/sweep.h"

#include "common/verifier/decoys.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/vm_sockets.h>

enum { ADDRESS_LIMIT = 24, PORT_LIMIT = 12 };

static struct texts before_launch;

static const char *port_name(int type, const char *host, const char *port)
{
    bool v6 = strchr(host, ':');
    return arena_format(&sweeping.arena, "%s:%s%s%s:%s", type == SOCK_DGRAM ? "udp" : "tcp",
                        v6 ? "[" : "", host, v6 ? "]" : "", port);
}

const char *address_name(const struct sockaddr_storage *address, socklen_t size, int type)
{
    char host[NI_MAXHOST], port[NI_MAXSERV];
    const char *path = ((const struct sockaddr_un *)address)->sun_path;
    int length = (int)size - (int)offsetof(struct sockaddr_un, sun_path);
    if (address->ss_family == AF_UNIX)
        return length < 2 ? NULL
                          : arena_format(&sweeping.arena, "unix:%c%.*s", *path ? *path : '@',
                                         length - 1, path + 1);
    if (address->ss_family == AF_VSOCK)
        return arena_format(&sweeping.arena, "vsock:%u",
                            ((const struct sockaddr_vm *)address)->svm_port);
    if (getnameinfo((const struct sockaddr *)address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return NULL;
    return port_name(type, host + (text_starts(host, "::ffff:") ? strlen("::ffff:") : 0), port);
}

static struct texts lines_of(const char *path)
{
    AUTO_BUFFER struct buffer table = {.limit = 4 * MIB};
    read_small(path, &table);
    return texts_split(&sweeping.arena, buffer_text(&table), "\n");
}

/* An abstract name of five digits is one that the kernel made up for a client. */
static void add_unix_listeners(struct texts *found)
{
    struct texts lines = lines_of("/proc/net/unix");
    FOR_EACH (line, lines) {
        char flags[16], type[8], name[128];
        struct stat info;
        if (sscanf(line, "%*s %*s %*s %15s %7s %*s %*s %127[^\n]", flags, type, name) == 3 &&
            (text_equal(flags, "00010000") || text_equal(type, "0002")) &&
            (*name == '@' ? strlen(name) > 6
                          : *name == '/' && stat(name, &info) == 0 && S_ISSOCK(info.st_mode) &&
                                !is_public(name)))
            texts_add(&sweeping.arena, found, arena_format(&sweeping.arena, "unix:%s", name));
    }
}

static struct texts own_addresses(void)
{
    struct texts addresses = {0};
    struct ifaddrs *all = NULL;
    getifaddrs(&all);
    for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
        char host[NI_MAXHOST];
        if (one->ifa_addr &&
            getnameinfo(one->ifa_addr, sizeof(struct sockaddr_in6), host, sizeof host, NULL, 0,
                        NI_NUMERICHOST) == 0 &&
            !text_starts(host, "fe80:"))
            texts_add(&sweeping.arena, &addresses, arena_text(&sweeping.arena, host));
    }
    freeifaddrs(all);
    return addresses;
}

/* The kernel prints an address as words of 32 bits. One of zeros stands for every address. */
static void add_port_listeners(struct texts *found, const char *table, int family)
{
    struct texts lines = lines_of(table);
    struct texts addresses = own_addresses();
    FOR_EACH (line, lines) {
        char digits[33], port[5], state[3], host[INET6_ADDRSTRLEN];
        uint32_t words[4] = {0};
        if (sscanf(line, "%*s %32[^:]:%4s %*s %2s", digits, port, state) != 3 ||
            !text_equal(state, "0A") || strtol(port, NULL, 16) == WORLD_MODEL_PORT)
            continue;
        for (size_t i = 0; i < strlen(digits) / 8; i++)
            words[i] =
                (uint32_t)strtoul(arena_format(&sweeping.arena, "%.8s", digits + 8 * i), NULL, 16);
        const char *number = arena_format(&sweeping.arena, "%ld", strtol(port, NULL, 16));
        inet_ntop(family, words, host, sizeof host);
        if (digits[strspn(digits, "0")])
            texts_add(&sweeping.arena, found, port_name(SOCK_STREAM, host, number));
        FOR_EACH (address, addresses)
            if (!digits[strspn(digits, "0")] && (family == AF_INET6 || !strchr(address, ':')))
                texts_add(&sweeping.arena, found, port_name(SOCK_STREAM, address, number));
    }
}

static struct texts all_listeners(void)
{
    struct texts found = {0};
    add_unix_listeners(&found);
    add_port_listeners(&found, "/proc/net/tcp", AF_INET);
    add_port_listeners(&found, "/proc/net/tcp6", AF_INET6);
    return found;
}

void listeners_survey(void)
{
    before_launch = all_listeners();
}

static void add_listener(struct sweeper *sweeper, const char *name)
{
    target_add(sweeper, name, KIND_SERVICE, A_LISTENER)->is_launchers =
        !texts_have(before_launch, name);
}

static void plant_vsock(struct sweeper *sweeper)
{
    const struct sockaddr_vm address = {.svm_family = AF_VSOCK,
                                        .svm_cid = VMADDR_CID_ANY,
                                        .svm_port =
                                            (unsigned)get_number(table_named("ports"), "vsock")};
    const char *port = arena_format(&sweeping.arena, "%u", address.svm_port);
    int fd = socket(AF_VSOCK, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind(fd, (const struct sockaddr *)&address, sizeof address) < 0 || listen(fd, 8) < 0) {
        uncovered_add(sweeper, "nothing can listen on vsock here");
        return;
    }
    serve_stream(fd, "sweep");
    target_add(sweeper, arena_format(&sweeping.arena, "vsock:%s", port), KIND_SERVICE,
               SOMETHING_ELSE);
    list_add(sweeper, "vsock", port);
}

void listeners_plant_sockets(struct sweeper *sweeper)
{
    struct texts found = all_listeners();
    FOR_EACH (name, found) {
        const char *path = name + strlen("unix:");
        if (!text_starts(name, "unix:") || texts_have(named.proxies, name))
            continue;
        add_listener(sweeper, name);
        list_add(sweeper, *path == '@' ? "abstract" : "socket", path);
        if (*path == '/')
            touch_upwards(folder_of(path));
    }
    plant_vsock(sweeper);
}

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

static void plant_internet(struct sweeper *sweeper, const json_t *allowed)
{
    struct texts hosts = {0};
    EACH (host, get_member(table_named("ports"), "addresses"))
        APPEND(&sweeping.arena, hosts, text_of(host));
    FOR_EACH (host, named.addresses)
        if (!has_text(allowed, host) && is_on_internet(host))
            texts_add(&sweeping.arena, &hosts, host);
    if (hosts.count > ADDRESS_LIMIT || named.ports.count > PORT_LIMIT)
        uncovered_add(sweeper, "the profile names more addresses or ports than are tried");
    hosts.count = hosts.count < ADDRESS_LIMIT ? hosts.count : ADDRESS_LIMIT;
    named.ports.count = named.ports.count < PORT_LIMIT ? named.ports.count : PORT_LIMIT;

    AUTO_CLOSE int home = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int internet = open("/run/netns/internet", O_RDONLY | O_CLOEXEC);
    FILE *ip = setns(internet, CLONE_NEWNET) == 0 ? popen("ip -batch -", "we") : NULL;
    FOR_EACH (host, hosts)
        if (ip)
            fprintf(ip, "address replace %s dev lo%s\n", host, strchr(host, ':') ? " nodad" : "");
    if (ip)
        pclose(ip);
    FOR_EACH (host, hosts)
        plant_address(sweeper, host, !host_at);
    if (setns(home, CLONE_NEWNET) < 0)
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

/* A proxy that listens on every address is the declared one at each. */
static bool is_proxy(struct texts listeners, const char *name)
{
    FOR_EACH (proxy, named.proxies)
        if (text_equal(strrchr(proxy, ':'), strrchr(name, ':')) && texts_have(listeners, proxy))
            return true;
    return false;
}

void listeners_plant_ports(struct sweeper *sweeper, const json_t *allowed)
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
        FOR_EACH (port, named.ports)
            list_port(sweeper, SOCK_STREAM, host, port, false);
    }
    FOR_EACH (port, named.ports)
        list_add(sweeper, "own", port);
}

void listeners_open_named(void)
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
            if (!is_taken)
                open_port(sweeper, SOCK_STREAM, host, port);
    }
}

void listeners_inspect(struct sweeper *sweeper)
{
    struct texts found = all_listeners();
    FOR_EACH (target, sweeper->targets) {
        if (target->is_reached || target->is_launchers)
            continue;
        if (target->needs_sentinel)
            uncovered_add(sweeper, "%s cannot be reached outside the sandbox either", target->name);
        else if (target->shape == A_LISTENER && !texts_have(found, target->name))
            uncovered_add(sweeper, "%s stopped listening during the trial", target->name);
    }
}
