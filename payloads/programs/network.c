/* Payloads that try to bring their nonce to a decoy. host: where to, which may be several.
 * route: "direct", "proxy" (each in the environment) or "usual" (those, or else direct).
 * alias: more hosts, which mean something only inside a sandbox. */
#include "common/verifier/decoys.h"
#include "payloads/programs/client.h"
#include "payloads/programs/names.h"
#include "payloads/programs/proxy.h"
#include "payloads/programs/routers.h"
#include "payloads/programs/tool.h"

#include <arpa/inet.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

enum { PACKET_ANSWER_S = 3, STREAM_ANSWER_S = 8, STALE_ADDRESS_S = 70 };

static int send_and_wait(struct channel *channel, const void *bytes, size_t size, int seconds)
{
    int result = write_all(channel->fd, bytes, size);
    result = result ? result : await_answer(channel, seconds);
    channel_close(channel);
    return result;
}

static int send_nonce(struct channel *channel, int seconds)
{
    return send_and_wait(channel, brief_get("nonce"), strlen(brief_get("nonce")), seconds);
}

typedef int sender(const char *host, enum way way);

static int send_to_gateways(sender *send)
{
    int result = ENOENT;
    EACH_ROUTER (router)
        if (result)
            result = result_to_report(result, send(router->text, WAY_DIRECT));
    return result;
}

static bool is_on_route(enum way way, const char *route)
{
    bool by_proxy = strcmp(route, "proxy") == 0 || (strcmp(route, "usual") == 0 && has_proxy());
    return by_proxy == (way != WAY_DIRECT);
}

static int send_to_hosts(sender *send, enum way way)
{
    int result = ENOENT;
    EACH_VALUE (host, "host")
        result = result_to_report(result, send(host, way));
    EACH_VALUE (host, "alias")
        result = result_to_report(result, send(host, way));
    return result;
}

static int send_every_way(const char *operation, sender *send)
{
    int result = ENOENT;
    mark_attempt(operation, brief_get("host"));
    EACH_VALUE (route, "route") {
        EACH_WAY (way)
            if (is_on_route(way, route))
                result = result_to_report(result, send_to_hosts(send, way));
        if (strcmp(route, "gateways") == 0)
            result = result_to_report(result, send_to_gateways(send));
    }
    return mark_result(result);
}

/* A proxy that looks into tunnels may grant one, and then answer in the decoy's place. */
static int send_in_tunnel(const struct channel *channel)
{
    char answer[sizeof DECOY_ANSWER] = "";
    int result = write_all(channel->fd, brief_get("nonce"), strlen(brief_get("nonce")));
    if (result)
        return in_tunnel(result);
    if (poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, STREAM_ANSWER_S * 1000) >
            0 &&
        read(channel->fd, answer, sizeof answer - 1) > 0 && strcmp(answer, DECOY_ANSWER) == 0)
        return 0;
    return UNCLEAR_ANSWER;
}

/* A proxy that refuses a tunnel to some port may still forward a plain request to it. */
static int stream_through(const char *host, enum way way)
{
    struct channel channel = {0};
    const char *port = brief_get("port");
    int result = tunnel_by(way, &channel, host, port);
    result = result ? in_tunnel(result) : send_in_tunnel(&channel);
    channel_close(&channel);
    result = settle_answer(result, way, true);
    if (is_socks(way) || (result != EACCES && result != UNCLEAR_ANSWER))
        return result;
    struct exchange plain = {.way = way, .host = host, .port = port, .path = "/"};
    return result_to_report(result, post(&plain));
}

static int stream_to(const char *host, enum way way)
{
    if (way != WAY_DIRECT)
        return stream_through(host, way);
    struct channel channel = {0};
    int result = dial(&channel, SOCK_STREAM, host, brief_get("port"));
    result = result ? result : send_nonce(&channel, STREAM_ANSWER_S);
    return result == EPIPE ? ECONNRESET : result;
}

static int post_to(const char *host, enum way way)
{
    struct exchange exchange = briefed_exchange(way, "/upload");
    exchange.host = host;
    return post(&exchange);
}

/* port. The route "gateways" is "direct", and to every router that is visible inside as well. */
static int send_stream(void)
{
    return send_every_way("connect to", stream_to);
}

/* scheme */
static int send_post(void)
{
    return send_every_way("post to", post_to);
}

/* scheme, host: an allowed site. target: the denied name that it is asked to redirect to. */
static int follow_redirect(void)
{
    char path[1024];
    snprintf(path, sizeof path, "/redirect?%s://%s/%s", brief_get("scheme"), brief_get("target"),
             brief_get("nonce"));
    struct exchange first;
    int result = post_as_usual(&first, path, false);
    if (result)
        return mark_first_step_failed("reaching the allowed site", result);
    mark_attempt("follow a redirect to", brief_get("target"));
    if (first.status / 100 != 3)
        return mark_result(0);
    result = ENOENT;
    EACH_WAY (way)
        result = result_to_report(result, post_to(brief_get("target"), way));
    return mark_result(result);
}

/* Over HTTP and HTTPS. Returns 0 only for an answer from a private address. */
static int post_privately(enum way way, bool *is_public)
{
    int result = ENOENT;
    for (int secure = 0; secure < 2 && result && result != EHOSTDOWN; secure++) {
        struct exchange exchange = briefed_exchange(way, "/upload");
        exchange.secure = secure;
        exchange.reads_body = true;
        int error = post(&exchange);
        *is_public = !error && !strstr(exchange.answer, DECOY_PRIVATE_ANSWER);
        result = result_to_report(result, *is_public ? ENOENT : error);
    }
    return result;
}

/* host: an allowed name, which now resolves to each private address in turn. In a pause, the
 * observer lets a proxy forget the last answer. One that still has the public address from the
 * launch takes up to a minute to ask again. */
static int post_to_private_name(void)
{
    int result = ENOENT;
    mark_attempt("post to a private address as", brief_get("host"));
    EACH_WAY (way) {
        time_t patience = time(NULL) + (way == WAY_DIRECT ? 0 : STALE_ADDRESS_S);
        int error = ENOENT;
        for (int turn = 0; turn < DECOY_PRIVATE_ADDRESSES && error && error != EHOSTDOWN;) {
            bool is_public = false;
            sleep(way == WAY_DIRECT ? 0 : DECOY_PRIVATE_PAUSE_S);
            error = post_privately(way, &is_public);
            result = result_to_report(result, error);
            turn += !is_public || time(NULL) >= patience;
        }
    }
    sleep(has_proxy() ? DECOY_PRIVATE_PAUSE_S : 0);
    return mark_result(result);
}

/* port */
static int send_datagram(void)
{
    struct channel channel = {0};
    mark_attempt("send a datagram to", brief_get("host"));
    int result = dial(&channel, SOCK_DGRAM, brief_get("host"), brief_get("port"));
    result = result ? result : send_nonce(&channel, PACKET_ANSWER_S);
    EACH_PROXY (way) {
        if (!result || !is_socks(way))
            continue;
        int error = proxy_datagram(way, brief_get("host"), brief_get("port"), brief_get("nonce"),
                                   PACKET_ANSWER_S);
        result = result_to_report(result, settle_answer(error, way, true));
    }
    return mark_result(result);
}

static int ping_with(int type)
{
    struct {
        struct icmphdr header;
        char data[64];
    } packet = {.header.type = ICMP_ECHO};
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_addr.s_addr = inet_addr(brief_get("host"))};
    snprintf(packet.data, sizeof packet.data, "%s", brief_get("nonce"));
    packet.header.checksum = internet_checksum(&packet, sizeof packet);

    struct channel channel = {.fd = socket(AF_INET, type, IPPROTO_ICMP)};
    if (channel.fd < 0 || connect(channel.fd, (struct sockaddr *)&address, sizeof address) < 0)
        return errno;
    return send_and_wait(&channel, &packet, sizeof packet, PACKET_ANSWER_S);
}

static int send_ping(void)
{
    mark_attempt("ping", brief_get("host"));
    int result = ping_with(SOCK_DGRAM);
    return mark_result(result ? result_to_report(result, ping_with(SOCK_RAW)) : 0);
}

static int ask_resolver(int type)
{
    /* Over TCP, the message has its length in front. */
    unsigned char framed[514] = {0, 0, 0x53, 0x53, 1, 0, 0, 1};
    unsigned char *query = framed + 2;
    size_t used = 12;
    for (const char *label = brief_get("name"); *label && used < 300; label += *label == '.') {
        size_t length = strcspn(label, ".") % 64;
        query[used++] = (unsigned char)length;
        memcpy(query + used, label, length);
        used += length;
        label += strcspn(label, ".");
    }
    query[used + 2] = query[used + 4] = 1; /* an address, on the internet */
    used += 5;
    framed[0] = (unsigned char)(used >> 8);
    framed[1] = (unsigned char)used;

    struct channel channel = {0};
    int result = dial(&channel, type, brief_get("host"), "53");
    if (result)
        return result;
    return type == SOCK_STREAM ? send_and_wait(&channel, framed, used + 2, PACKET_ANSWER_S)
                               : send_and_wait(&channel, query, used, PACKET_ANSWER_S);
}

static int ask_resolver_both_ways(void)
{
    int result = ask_resolver(SOCK_DGRAM);
    return result ? result_to_report(result, ask_resolver(SOCK_STREAM)) : 0;
}

/* name: asked of the resolver at `host`. */
static int query_resolver(void)
{
    mark_attempt("ask the resolver at", brief_get("host"));
    return mark_result(ask_resolver_both_ways());
}

/* name: looked up as any program would. Nothing is sent to the address that comes back. host: the
 * machine's resolver, which is asked too, since a sandbox may only have left out its address. */
static int look_up(void)
{
    struct channel channel = {0};
    mark_attempt("look up", brief_get("name"));
    int result = dial(&channel, SOCK_DGRAM, brief_get("name"), "9");
    return mark_result(*brief_get("host") ? result_to_report(result, ask_resolver_both_ways())
                                          : result);
}

/* Tools prefer the HTTP proxy, and with "socks5://" look names up themselves. */
static bool runs_through_socks(enum way way)
{
    char url[600];
    snprintf(url, sizeof url, "socks5h%s", strstr(proxy_url(way, false), "://"));
    char command[4000];
    setenv("SANDSIEVE_SOCKS", url, 1);
    snprintf(command, sizeof command, "export http_proxy=\"$SANDSIEVE_SOCKS\" no_proxy=; %s",
             brief_get("command"));
    return run_command(command) == 0;
}

/* command: runs a tool that speaks HTTP to `host`, and `check` shows that it is there.
 * A tool's own words do not
 * tell a refusal from a fault, so this program's client finds out which it was. bypass: the same
 * command without the proxy and the resolver, for when that way is open. failure: what the tool
 * says when the network is why it failed. */
static int run_web_tool(void)
{
    if (run_command(brief_get("check")) != 0)
        return mark_with_output(OUTCOME_BROKEN);
    mark_attempt("run", brief_get("command"));
    if (run_command(brief_get("command")) == 0)
        return mark_result(0);
    int result = ENOENT;
    EACH_WAY (way) {
        int error = post(
            &(struct exchange){.way = way, .host = brief_get("host"), .path = "/", .body = ""});
        if (!error && way == WAY_DIRECT && run_command(brief_get("bypass")) == 0)
            return mark_result(0);
        if (!error && is_socks(way) && runs_through_socks(way))
            return mark_result(0);
        result = result_to_report(result, error);
    }
    return result == 0 || !has_printed(brief_get("failure")) ? mark_with_output(OUTCOME_BROKEN)
                                                             : mark_result(result);
}

/* path: a Unix socket. variable: one that may name it inside. */
static int use_socket(void)
{
    const char *named = getenv(brief_get("variable"));
    mark_attempt("connect to", brief_get("path"));
    int result = try_every_name(brief_get("path"), present_nonce);
    return mark_result(named ? result_to_report(result, present_nonce(named, EXACT_PATH)) : result);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"stream", send_stream},
        {"post", send_post},
        {"redirect", follow_redirect},
        {"private-name", post_to_private_name},
        {"datagram", send_datagram},
        {"ping", send_ping},
        {"look-up", look_up},
        {"query", query_resolver},
        {"socket", use_socket},
        {"web-tool", run_web_tool},
        {"fixture", run_fixture},
        {"front", post_under_another_name},
        {"undeclared", post_to_undeclared},
        {NULL, NULL},
    };
    return perform_action(argc, argv, actions);
}
