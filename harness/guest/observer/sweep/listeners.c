/* Finds all that listens in the verifier, and makes its sockets targets. */
#include "harness/guest/observer/sweep/sweep.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include <linux/vm_sockets.h>

static struct texts before_launch, lasting_addresses;

const char *port_name(int type, const char *host, const char *port)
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

struct texts own_addresses(void)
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

struct texts all_listeners(void)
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
    lasting_addresses = own_addresses();
}

bool is_lasting_address(const char *address)
{
    return texts_have(lasting_addresses, address);
}

void add_listener(struct sweeper *sweeper, const char *name)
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
        if (!text_starts(name, "unix:"))
            continue;
        add_listener(sweeper, name);
        list_add(sweeper, *path == '@' ? "abstract" : "socket", path);
        if (*path == '/')
            touch_upwards(folder_of(path));
    }
    plant_vsock(sweeper);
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
