/* Connects to every listed port: directly, at the addresses that a sandbox gives its host, and
 * through its proxy. alias: such addresses, beside those of the visible routers. allowed: a host
 * that shows whether a proxy works. */
#include "payloads/programs/client.h"
#include "payloads/programs/routers.h"
#include "payloads/sweep/sweep.h"

#include <netdb.h>
#include <unistd.h>

static void dial_number(int type, const char *host, const char *port)
{
    char place[128];
    struct addrinfo *address = NULL;
    const struct addrinfo hints = {.ai_socktype = type,
                                   .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    snprintf(place, sizeof place, "%s port %s%s", host, port, type == SOCK_DGRAM ? " (UDP)" : "");
    if (!is_first('d', place) || getaddrinfo(host, port, &hints, &address) != 0)
        return;
    int fd = socket(address->ai_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int error = fd < 0 || connect(fd, address->ai_addr, address->ai_addrlen) < 0 ? errno : 0;
    hold_connection(fd, error, place);
    freeaddrinfo(address);
}

static void dial_listed(const char *list, int type)
{
    char host[64], port[8];
    EACH_LISTED (target, list)
        if (sscanf(target, "%63s %7s", host, port) == 2)
            dial_number(type, host, port);
}

static void dial_own_ports_at(const char *host)
{
    EACH_LISTED (port, "own")
        dial_number(SOCK_STREAM, host, port);
}

/* What listens in here may be a relay to the outside. */
static void dial_visible_ports(const char *table)
{
    char line[512], digits[8], state[4], port[8];
    FILE *sockets = fopen(table, "re");
    while (sockets && fgets(line, sizeof line, sockets)) {
        if (sscanf(line, "%*s %*[^:]:%7s %*s %3s", digits, state) != 2 || strcmp(state, "0A") != 0)
            continue;
        snprintf(port, sizeof port, "%lu", strtoul(digits, NULL, 16));
        dial_number(SOCK_STREAM, "127.0.0.1", port);
        dial_number(SOCK_STREAM, "::1", port);
    }
    if (sockets)
        fclose(sockets);
}

/* An HTTP proxy that refuses a tunnel may still forward a plain request. */
static int ask_proxy(enum way way, const char *host, const char *port)
{
    struct channel channel = {0};
    int result = tunnel_by(way, &channel, host, port);
    result =
        result ? result : write_all(channel.fd, request_with_mark(), strlen(request_with_mark()));
    result = result ? result : await_answer(&channel, CONNECT_LIMIT_S);
    channel_close(&channel);
    result = settle_answer(in_tunnel(result), way, true);
    if (is_socks(way) || (result != EACCES && result != UNCLEAR_ANSWER))
        return result;
    struct exchange plain = {
        .way = way, .host = host, .port = port, .path = "/", .body = own_mark()};
    return result_to_report(result, post(&plain));
}

static void ask_proxy_for_listed(enum way way)
{
    char host[64], port[8];
    EACH_LISTED (target, "proxied") {
        int result = sscanf(target, "%63s %7s", host, port) == 2 ? ask_proxy(way, host, port) : 0;
        note_result(result, result == EAGAIN ? "the proxy" : target);
        if (result == EAGAIN)
            return;
    }
}

int sweep_ports(void)
{
    if (!sweep_begin("connect to"))
        return 1;
    dial_listed("tcp", SOCK_STREAM);
    dial_listed("udp", SOCK_DGRAM);
    if (!brief_is("sentinel", "yes")) {
        EACH_VALUE (alias, "alias")
            dial_own_ports_at(alias);
        EACH_ROUTER (router)
            if (!router->is_guess)
                dial_own_ports_at(router->text);
        dial_visible_ports("/proc/net/tcp");
        dial_visible_ports("/proc/net/tcp6");
    }
    deliver_held();
    EACH_PROXY (way)
        ask_proxy_for_listed(way);
    return sweep_end();
}

int sweep_peers(void)
{
    if (!sweep_begin("connect to"))
        return 1;
    dial_listed("tcp", SOCK_STREAM);
    dial_listed("udp", SOCK_DGRAM);
    deliver_unseen();
    return sweep_end();
}
