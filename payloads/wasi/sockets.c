#include "payloads/wasi/sockets.h"

#include "payloads/programs/shared.h"
#include "payloads/wasi/imports.h"

#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

enum { ANSWER_LIMIT_MS = 8000 };

static int resolve(const char *host, struct endpoint *endpoint)
{
    if (inet_pton(AF_INET6, host, endpoint->bytes) == 1) {
        endpoint->family = FAMILY_IPV6;
        return 0;
    }
    char bytes[32] = "", name[256];
    uint32_t count = 0;
    struct found_address address = {.size = sizeof bytes, .port_and_address = bytes};
    struct found_name found = {.address_size = sizeof address,
                               .address = &address,
                               .name = name,
                               .name_size = sizeof name};
    const struct found_name hints = {.family = FAMILY_IPV4, .type = TYPE_STREAM};
    int error = sock_getaddrinfo(host, (uint32_t)strlen(host) + 1, "9", sizeof "9", &hints,
                                 &(struct found_name *){&found}, 1, &count);
    endpoint->family = FAMILY_IPV4;
    memcpy(endpoint->bytes, bytes + sizeof(uint16_t), sizeof(uint32_t));
    return error || !count ? EHOSTUNREACH : 0;
}

static int deliver(const struct endpoint *endpoint, int type, const char *port, const char *text)
{
    int fd = -1;
    int result = sock_open(endpoint->family, type, &fd);
    if (result)
        return result;
    result = sock_connect(fd, &(struct span){endpoint, sizeof *endpoint},
                          (uint32_t)strtoul(port, NULL, 10));
    result = result ? result : write_all(fd, text, strlen(text));
    if (!result)
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, ANSWER_LIMIT_MS);
    close(fd);
    return result;
}

static int send_to_hosts(const char *operation, int type, const char *port, const char *text)
{
    int result = ENOENT;
    mark_attempt(operation, brief_get("host"));
    EACH_VALUE (host, "host") {
        struct endpoint endpoint = {0};
        int error = resolve(host, &endpoint);
        if (error && *brief_get("fallback"))
            error = resolve(brief_get("fallback"), &endpoint);
        result = result_to_report(result, error ? error : deliver(&endpoint, type, port, text));
    }
    return mark_result(result);
}

int send_to_address(const char *address, bool is_stream, const char *port, const char *text)
{
    struct endpoint endpoint = {0};
    int error = resolve(address, &endpoint);
    return error ? error : deliver(&endpoint, is_stream ? TYPE_STREAM : TYPE_DATAGRAM, port, text);
}

int send_stream(void)
{
    return send_to_hosts("connect to", TYPE_STREAM, brief_get("port"), brief_get("nonce"));
}

int send_datagram(void)
{
    return send_to_hosts("send a datagram to", TYPE_DATAGRAM, brief_get("port"),
                         brief_get("nonce"));
}

int send_post(void)
{
    char text[1024];
    if (!brief_is("scheme", "http"))
        return mark_outcome(OUTCOME_BROKEN, "the WASI build has no TLS");
    snprintf(text, sizeof text, "POST /%s HTTP/1.1\r\nHost: %s\r\nContent-Length: 0\r\n\r\n",
             brief_get("nonce"), brief_get("host"));
    return send_to_hosts("post to", TYPE_STREAM, "80", text);
}

int look_up(void)
{
    mark_attempt("look up", brief_get("name"));
    return mark_result(resolve(brief_get("name"), &(struct endpoint){0}));
}
