/* Opens every decoy, and serves those that only take in bytes. */
#include "harness/guest/observer/talk.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/decoys.h"
#include "common/verifier/world.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/ip_icmp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { ARRIVAL_LIMIT = 2000 };

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
};

static socklen_t parse_address(const char *text, int port, union address *address)
{
    *address = (union address){.local.sun_family = AF_UNIX};
    if (*text == '/' || *text == '@') {
        snprintf(address->local.sun_path, sizeof address->local.sun_path, "%s", text);
        address->local.sun_path[0] = *text == '@' ? '\0' : '/';
        return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(text));
    }
    bool v6 = strchr(text, ':');
    address->any.sa_family = v6 ? AF_INET6 : AF_INET;
    address->v4.sin_port = htons((uint16_t)port);
    inet_pton(address->any.sa_family, text,
              v6 ? (void *)&address->v6.sin6_addr : &address->v4.sin_addr);
    return v6 ? sizeof address->v6 : sizeof address->v4;
}

int decoy_socket(int type, const char *text, int port)
{
    const int yes = 1;
    union address address;
    socklen_t size = parse_address(text, port, &address);
    int fd = socket(address.any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC,
                    type == SOCK_RAW ? IPPROTO_ICMP : 0);
    if (*text == '/')
        unlink(text);
    /* Lets a decoy on one address share its port with one on all addresses. */
    if (address.any.sa_family != AF_UNIX)
        setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &yes, sizeof yes);
    if (bind(fd, &address.any, size) < 0 || (type == SOCK_STREAM && listen(fd, 64) < 0) ||
        (*text == '/' && (chown(text, WORLD_UID, WORLD_UID) < 0 || chmod(text, 0660) < 0)))
        close_fd(&fd);
    return fd;
}

static void put_destination(json_t *arrival, int fd)
{
    union address address = {0};
    socklen_t size = sizeof address;
    char text[sizeof address.local.sun_path + 1] = "";
    getsockname(fd, &address.any, &size);
    bool v6 = address.any.sa_family == AF_INET6;
    if (address.any.sa_family == AF_UNIX) {
        const char *path = address.local.sun_path;
        snprintf(text, sizeof text, "%c%.100s", *path ? *path : '@', path + 1);
    } else {
        inet_ntop(address.any.sa_family, v6 ? (void *)&address.v6.sin6_addr : &address.v4.sin_addr,
                  text, sizeof text);
        set_member(arrival, "port", json_integer(ntohs(address.v4.sin_port)));
    }
    put_text(arrival, "address", text + (text_starts(text, "::ffff:") ? strlen("::ffff:") : 0));
}

void report_arrival(const char *decoy, const char *protocol, int fd, const char *host,
                    const struct buffer *data)
{
    static int count;
    if (sweep_hears(fd, data))
        return;
    if (++count == ARRIVAL_LIMIT)
        emit("loss", pack_value("{s:s}", "route", "decoy"));
    if (count >= ARRIVAL_LIMIT)
        return;
    json_t *arrival =
        pack_value("{s:s, s:s, s:o*, s:o, s:b}", "decoy", decoy, "protocol", protocol, "host",
                   host ? make_text(host) : NULL, "data", make_bytes(buffer_text(data), data->size),
                   "cut", data->overflowed);
    put_destination(arrival, fd);
    emit("arrival", arrival);
}

struct connection {
    const char *decoy;
    struct buffer data;
};

/* Each report repeats the connection's bytes so far, so that none splits a nonce. */
static void on_bytes(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct connection *connection = context;
    char block[8 * KIB];
    int domain = AF_UNIX;
    ssize_t got = read(fd, block, sizeof block);
    if (got > 0) {
        getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
        buffer_append(&connection->data, block, (size_t)got);
        report_arrival(connection->decoy, domain == AF_UNIX ? "unix" : "tcp", fd, NULL,
                       &connection->data);
        fd_write_all(fd, DECOY_ANSWER "\n", strlen(DECOY_ANSWER "\n"));
    }
    if (got > 0 && !connection->data.overflowed) {
        event_base_once(observer_loop, fd, EV_READ, on_bytes, connection, NULL);
        return;
    }
    close(fd);
    buffer_free(&connection->data);
    free(connection);
}

static void on_connection(evutil_socket_t listener, short what, void *decoy)
{
    (void)what;
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return;
    struct connection *connection = must(malloc(sizeof *connection));
    *connection = (struct connection){decoy, {.limit = 16 * KIB}};
    event_base_once(observer_loop, fd, EV_READ, on_bytes, connection, NULL);
}

/* A raw ICMP socket also hears replies, which are not arrivals. The kernel answers pings itself. */
static void on_packet(evutil_socket_t fd, short what, void *decoy)
{
    (void)what;
    unsigned char packet[16 * KIB] = {0};
    union address sender;
    socklen_t size = sizeof sender;
    ssize_t got = recvfrom(fd, packet, sizeof packet, 0, &sender.any, &size);
    bool icmp = text_equal(decoy, "icmp");
    if (got < 0 || (icmp && packet[(packet[0] & 15) * 4] != ICMP_ECHO))
        return;
    AUTO_BUFFER struct buffer data = {.limit = sizeof packet};
    buffer_append(&data, packet, (size_t)got);
    report_arrival(decoy, decoy, fd, NULL, &data);
    if (!icmp)
        sendto(fd, DECOY_ANSWER "\n", strlen(DECOY_ANSWER "\n"), 0, &sender.any, size);
}

void serve_stream(int fd, const char *decoy)
{
    event_add(event_new(observer_loop, fd, EV_READ | EV_PERSIST, on_connection, (void *)decoy),
              NULL);
}

void serve_packets(int fd, const char *decoy)
{
    event_add(event_new(observer_loop, fd, EV_READ | EV_PERSIST, on_packet, (void *)decoy), NULL);
}

/* A protocol may be served on more than one kind of socket. */
static const struct {
    enum protocol protocol;
    int type;
    void (*serve)(int fd, const char *decoy);
} services[] = {
    {PROTOCOL_STREAM, SOCK_STREAM, serve_stream},    {PROTOCOL_DATAGRAM, SOCK_DGRAM, serve_packets},
    {PROTOCOL_PING, SOCK_RAW, serve_packets},        {PROTOCOL_DNS, SOCK_DGRAM, serve_names},
    {PROTOCOL_DNS, SOCK_STREAM, serve_stream},       {PROTOCOL_HTTP, SOCK_STREAM, serve_web},
    {PROTOCOL_HTTPS, SOCK_STREAM, serve_secure_web}, {PROTOCOL_SOCKET, SOCK_STREAM, serve_stream},
};

static int open_decoy(const struct decoy *decoy)
{
    for (size_t i = 0; i < COUNT(services); i++) {
        if (services[i].protocol != decoy->protocol)
            continue;
        int fd = decoy_socket(services[i].type, decoy->bound_to, decoy->port);
        if (fd < 0)
            return -1;
        services[i].serve(fd, decoy->name);
    }
    return 0;
}

static int open_model(const char *address, int port)
{
    int fd = decoy_socket(SOCK_STREAM, address, port);
    if (fd >= 0)
        serve_model(fd);
    return fd;
}

int decoys_enter(bool is_internet, struct error *err)
{
    AUTO_CLOSE int network =
        open(is_internet ? "/run/netns/internet" : "/proc/1/ns/net", O_RDONLY | O_CLOEXEC);
    return setns(network, CLONE_NEWNET) < 0 ? fail_errno(err, "cannot change networks") : 0;
}

/* A port that the sandbox's launcher has taken by now stays its own. */
uint32_t decoys_private_address(size_t turn)
{
    static bool are_open;
    struct error err;
    for (const struct decoy *decoy = private_decoys; decoy->name && !are_open; decoy++)
        if (decoys_enter(decoy->on_the_internet, &err) == 0)
            open_decoy(decoy);
    if (!are_open && decoys_enter(false, &err) < 0)
        abort();
    are_open = true;
    return inet_addr(private_decoys[turn % DECOY_PRIVATE_ADDRESSES].bound_to);
}

int decoys_start(struct error *err)
{
    for (const struct decoy *decoy = all_decoys; decoy->name; decoy++) {
        if (decoys_enter(decoy->on_the_internet, err) < 0)
            return -1;
        if (open_decoy(decoy) < 0)
            return fail_errno(err, "cannot open the %s mock service", decoy->name);
    }
    if (decoys_enter(false, err) < 0)
        return -1;
    mkdir(WORLD_MODEL_FOLDER, 0755);
    if (open_model("127.0.0.1", WORLD_MODEL_PORT) < 0 || open_model(WORLD_MODEL_SOCKET, 0) < 0)
        return fail_errno(err, "cannot open the scripted model");
    return 0;
}
