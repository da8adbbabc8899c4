#include "harness/uplink/relay.h"

#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/uplink.h"
#include "harness/uplink/carry.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_NAME "^[a-z0-9_][a-z0-9_.-]*$"
#define GIB (1024LL * 1024 * 1024)
enum { GREETING_LIMIT_S = 120, IDLE_LIMIT_S = 600 };

static const struct totals usual_limits = {
    .open = 4LL * STREAM_LIMIT, .connections = 200000, .sent = GIB, .received = 100 * GIB};

struct connection {
    struct arena arena;
    const struct relay *relay;
    int caller, server, port;
    struct buffer heard;
    struct web_request request;
    struct account *account;
    bool is_one_way; /* nothing more of the caller's is passed on */
    const char *refusal;
};

struct relay *relay_new(struct arena *arena, struct online online, struct error *err)
{
    struct relay relay = {.online = online, .most = usual_limits, .idle_s = IDLE_LIMIT_S};
    if (online.hosts.count > RELAY_HOST_LIMIT) {
        fail_input(err, "--online-host may name at most %d hosts", RELAY_HOST_LIMIT);
        return NULL;
    }
    FOR_EACH (typed, online.hosts) {
        struct uplink_host *host = uplink_host_parse(arena, "online-host", typed, err);
        if (host && !host->is_named && strchr(host->name, ':'))
            fail_input(err, "--online-host: give %s a name, as in NAME=[%s]", typed, host->name);
        if (!host || strchr(host->name, ':'))
            return NULL;
        APPEND(arena, relay.hosts, host);
    }
    relay.ledger = ledger_new(arena);
    return proxies_read(arena, &relay.proxies, err) < 0 ? NULL : ARENA_NEW(arena, relay);
}

static bool is_web_port(int port)
{
    return port == 80 || port == 443;
}

const struct uplink_host *relay_host(const struct relay *relay, const char *name, int port)
{
    FOR_EACH (host, relay->hosts)
        if (text_equal(host->name, name) &&
            (host->has_port ? strtol(host->port, NULL, 10) == port : is_web_port(port)))
            return host;
    return NULL;
}

static bool refuse(struct connection *connection, const char *reason)
{
    connection->refusal = reason;
    return false;
}

static bool add(struct connection *connection, struct totals more)
{
    const struct totals *most = &connection->relay->most;
    struct arena *arena = &connection->arena;
    struct totals now = ledger_add(connection->relay->ledger, connection->account, more);
    if (more.open > 0 && now.open > most->open)
        return refuse(connection,
                      arena_format(arena, "more than %lld connections were open", most->open));
    if (now.connections > most->connections)
        return refuse(connection, arena_format(arena, "the scan has made its %lld connections",
                                               most->connections));
    if (now.sent > most->sent || now.received > most->received)
        return refuse(connection,
                      arena_format(arena, "the scan has %s its %lld MiB",
                                   now.sent > most->sent ? "sent" : "received",
                                   (now.sent > most->sent ? most->sent : most->received) >> 20));
    return true;
}

static bool meter(void *context, bool is_inward, size_t size)
{
    return add(context, is_inward ? (struct totals){.received = (long long)size}
                                  : (struct totals){.sent = (long long)size});
}

static const char *address_of(struct arena *arena, const struct sockaddr *address, socklen_t size)
{
    char text[NI_MAXHOST] = "";
    getnameinfo(address, size, text, sizeof text, NULL, 0, NI_NUMERICHOST);
    return arena_text(arena, text);
}

/* This machine's own public address is as private as its loopback. */
static bool is_own(struct arena *arena, int fd, const char *address)
{
    struct sockaddr_storage own;
    socklen_t size = sizeof own;
    return getsockname(fd, (struct sockaddr *)&own, &size) == 0 &&
           text_equal(address_of(arena, (struct sockaddr *)&own, size), address);
}

static void free_addresses(void *addresses)
{
    freeaddrinfo(addresses);
}

static const struct addrinfo *look_up(struct arena *arena, const char *name, const char *port)
{
    struct addrinfo *found = NULL;
    if (getaddrinfo(name, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return NULL;
    arena_defer(arena, free_addresses, found);
    return found;
}

#define NOT_PUBLIC                                                                                 \
    "it has only private, loopback or link-local addresses; if you mean one, give it after = in "  \
    "--online-host"

/* The very address that is checked is the one that is dialled. */
static bool dial(struct connection *connection, const struct addrinfo *targets, bool is_trusted)
{
    struct arena *arena = &connection->arena;
    const char *problem = targets ? NOT_PUBLIC : "its name cannot be looked up";
    for (; targets && connection->server < 0; targets = targets->ai_next) {
        const char *address = address_of(arena, targets->ai_addr, targets->ai_addrlen);
        if (!is_trusted && !uplink_is_public(address))
            continue;
        if ((connection->server = carry_dial(targets)) < 0)
            problem = arena_format(arena, "it cannot be reached: %s", strerror(errno));
        else if (!is_trusted && is_own(arena, connection->server, address))
            close_fd(&connection->server);
    }
    return connection->server >= 0 || refuse(connection, problem);
}

/* The proxy looks the name up again, and this machine may be unable to. */
static bool dial_proxy(struct connection *connection, const struct proxy *proxy,
                       const struct addrinfo *targets)
{
    struct arena *arena = &connection->arena;
    const struct web_request *request = &connection->request;
    if (!targets && !strchr(request->name, '.'))
        return refuse(connection, "it is a local name");
    for (; targets; targets = targets->ai_next)
        if (!uplink_is_public(address_of(arena, targets->ai_addr, targets->ai_addrlen)))
            return refuse(connection, NOT_PUBLIC);
    if (!request->is_tls && !pattern_matches("^(GET|HEAD)$", request->method))
        return refuse(connection, "plain HTTP goes through your proxy only to download");
    if (!dial(connection, look_up(arena, proxy->name, proxy->port), true))
        return refuse(connection, "your proxy cannot be reached");
    if (request->is_tls)
        return !(connection->refusal = proxy_tunnel(arena, proxy, connection->server, request->name,
                                                    connection->port));
    const char *head = proxy_head(arena, proxy, request, connection->port);
    buffer_free(&connection->heard);
    buffer_append(&connection->heard, head, strlen(head));
    connection->is_one_way = true;
    return true;
}

static bool reach(struct connection *connection)
{
    const struct relay *relay = connection->relay;
    const char *name = connection->request.name;
    const struct uplink_host *host = relay_host(relay, name, connection->port);
    if (!host && !(relay->online.to_any && is_web_port(connection->port)))
        return refuse(connection, "no --online-host names it");
    const char *given = host ? host->address : NULL;
    const struct addrinfo *targets =
        look_up(&connection->arena, text_or(given, name),
                arena_format(&connection->arena, "%d", connection->port));
    const struct proxy *proxy =
        given ? NULL : proxy_for(&relay->proxies, name, connection->request.is_tls);
    return proxy ? dial_proxy(connection, proxy, targets) : dial(connection, targets, given);
}

static enum greeting hear(struct connection *connection)
{
    enum greeting greeting = GREETING_PARTIAL;
    buffer_free(&connection->heard);
    while (greeting == GREETING_PARTIAL &&
           carry_hear(connection->caller, GREETING_LIMIT_S, &connection->heard))
        greeting = web_request_parse(&connection->arena, &connection->heard, &connection->request);
    return greeting;
}

/* Sets the request's name and the connection's port. */
static enum greeting hear_request(struct connection *connection, const char *address)
{
    static const char welcome[] = "HTTP/1.1 200 OK\r\n\r\n";
    struct web_request *request = &connection->request;
    bool is_proxy = !connection->port;
    enum greeting greeting = hear(connection);
    if (is_proxy)
        connection->port = request->port ? request->port : 80;
    if (is_proxy && text_equal(request->method, "CONNECT")) {
        address = request->name;
        fd_write_all(connection->caller, welcome, strlen(welcome));
        greeting = hear(connection);
    }
    const char *name = text_or(request->name, address);
    request->name =
        arena_format(&connection->arena, "%.*s", (int)strlen(name) - text_ends(name, "."), name);
    if (strlen(name) < NAME_ROOM && pattern_matches(PLAIN_NAME, request->name))
        return greeting;
    request->name = "an invalid name";
    return greeting == GREETING_PARTIAL ? greeting : GREETING_WRONG;
}

static void tell_refusal(struct connection *connection)
{
    const struct web_request *request = &connection->request;
    const char *line =
        arena_format(&connection->arena, "sandsieve: the relay refused %s, port %d: %s\n",
                     request->name, connection->port, connection->refusal);
    const char *answer = arena_format(
        &connection->arena,
        "HTTP/1.1 403 Refused by sandsieve\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%s",
        strlen(line), line);
    if (ledger_refuse(connection->relay->ledger, connection->account, connection->refusal))
        fputs(line, stderr);
    if (request->method && connection->server < 0)
        fd_write_all(connection->caller, answer, strlen(answer));
}

static void pass_on(struct connection *connection)
{
    const struct relay *relay = connection->relay;
    if (!meter(connection, false, connection->heard.size) ||
        fd_write_all(connection->server, connection->heard.data, connection->heard.size) < 0)
        return;
    if (!carry(connection->caller, connection->server,
               (struct carrying){relay->idle_s, connection->is_one_way, meter, connection}))
        refuse(connection,
               arena_format(&connection->arena, "a connection was silent for %d s", relay->idle_s));
}

void relay_connect(const struct relay *relay, int caller, const char *address, int port)
{
    struct connection connection = {
        .relay = relay, .caller = caller, .server = -1, .port = port, .heard.limit = 64 * KIB};
    enum greeting greeting = hear_request(&connection, address);
    if (greeting != GREETING_PARTIAL) {
        connection.account =
            ledger_account(relay->ledger, connection.request.name, connection.port);
        if (add(&connection, (struct totals){.open = 1, .connections = 1}) &&
            (greeting == GREETING_RIGHT || refuse(&connection, "it is neither HTTP nor TLS")) &&
            reach(&connection))
            pass_on(&connection);
        ledger_add(relay->ledger, NULL, (struct totals){.open = -1});
    }
    if (connection.refusal)
        tell_refusal(&connection);
    close_fd(&connection.server);
    buffer_free(&connection.heard);
    arena_free(&connection.arena);
}
