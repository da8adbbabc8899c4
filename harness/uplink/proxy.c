#include "harness/uplink/proxy.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "harness/uplink/carry.h"

#include <event2/http.h>
#include <stdlib.h>
#include <string.h>

#define OWN_HEADERS                                                                                \
    "^(host|connection|proxy-[a-z]*|content-length|transfer-encoding|upgrade)[ \t]*:"
enum { ANSWER_LIMIT_S = 30 };

static const char *variable(const char *lower, const char *upper)
{
    return text_or(getenv(lower), text_or(getenv(upper), ""));
}

static int parse(struct arena *arena, const char *name, const char *value,
                 const struct proxy **proxy, struct error *err)
{
    if (!*value)
        return 0;
    struct evhttp_uri *uri =
        evhttp_uri_parse(strstr(value, "://") ? value : arena_format(arena, "http://%s", value));
    bool is_usable = uri && text_equal(evhttp_uri_get_scheme(uri), "http") &&
                     *text_or(evhttp_uri_get_host(uri), "");
    if (is_usable) {
        const char *host = evhttp_uri_get_host(uri);
        AUTO_FREE char *login =
            evhttp_uridecode(text_or(evhttp_uri_get_userinfo(uri), ""), 0, NULL);
        AUTO_FREE char *encoded = base64_encode(login, strlen(login));
        int port = evhttp_uri_get_port(uri);
        *proxy = ARENA_NEW(
            arena,
            (struct proxy){
                arena_format(arena, "%.*s", (int)strcspn(host, "]") - (*host == '['),
                             host + (*host == '[')),
                arena_format(arena, "%d", port < 0 ? 80 : port),
                *login ? arena_format(arena, "Proxy-Authorization: Basic %s\r\n", encoded) : ""});
    }
    if (uri)
        evhttp_uri_free(uri);
    return is_usable
               ? 0
               : fail_input(err, "the relay follows %s only as http://[USER:PASSWORD@]HOST[:PORT]",
                            name);
}

int proxies_read(struct arena *arena, struct proxies *proxies, struct error *err)
{
    const char *any = variable("all_proxy", "ALL_PROXY");
    const char *secure = text_or(variable("https_proxy", "HTTPS_PROXY"), any);
    const char *plain = text_or(variable("http_proxy", "HTTP_PROXY"), secure);
    proxies->bypassed =
        texts_split(arena, arena_adopt(arena, text_lower(variable("no_proxy", "NO_PROXY"))), ", ");
    return parse(arena, "https_proxy", secure, &proxies->secure, err) < 0
               ? -1
               : parse(arena, "http_proxy", plain, &proxies->plain, err);
}

const struct proxy *proxy_for(const struct proxies *proxies, const char *name, bool is_tls)
{
    FOR_EACH (entry, proxies->bypassed) {
        const char *domain = entry + strspn(entry, "*.");
        size_t before = strlen(name) - strlen(domain);
        if (text_equal(entry, "*") ||
            (*domain && text_ends(name, domain) && (!before || name[before - 1] == '.')))
            return NULL;
    }
    return is_tls ? proxies->secure : proxies->plain;
}

/* A TLS server says nothing first, so all that has come is the proxy's answer. */
const char *proxy_tunnel(struct arena *arena, const struct proxy *proxy, int fd, const char *name,
                         int port)
{
    AUTO_BUFFER struct buffer answer = {.limit = 64 * KIB};
    const char *head = arena_format(arena, "CONNECT %s:%d HTTP/1.1\r\nHost: %s:%d\r\n%s\r\n", name,
                                    port, name, port, proxy->login);
    fd_write_all(fd, head, strlen(head));
    while (!buffer_contains(&answer, "\r\n\r\n") && carry_hear(fd, ANSWER_LIMIT_S, &answer))
        continue;
    if (!pattern_matches("^HTTP/1[.][01] [0-9]{3}", buffer_text(&answer)))
        return "your proxy did not answer";
    const char *status = arena_format(arena, "%.3s", answer.data + strlen("HTTP/1.1 "));
    return *status == '2' ? NULL
                          : arena_format(arena, "your proxy answered with status %s", status);
}

const char *proxy_head(struct arena *arena, const struct proxy *proxy,
                       const struct web_request *request, int port)
{
    const char *path = text_starts(request->target, "http://")
                           ? strchrnul(request->target + strlen("http://"), '/')
                           : request->target;
    const char *host =
        port == 80 ? request->name : arena_format(arena, "%s:%d", request->name, port);
    char *head = text_format("%s http://%s/%s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n%s",
                             request->method, host, path + (*path == '/'), host, proxy->login);
    FOR_EACH (header, request->headers)
        if (pattern_matches("^[A-Za-z]", header) &&
            !pattern_matches(OWN_HEADERS, arena_adopt(arena, text_lower(header))))
            text_append(&head, "%s\r\n", header);
    text_append(&head, "\r\n");
    return arena_adopt(arena, head);
}
