/* The proxy that the user's own machine goes through. */
#pragma once

#include "harness/uplink/request.h"

struct proxy {
    const char *name, *port;
    const char *login; /* a whole header line, or empty */
};

struct proxies {
    const struct proxy *secure, *plain; /* each may be null */
    struct texts bypassed;              /* names, and their endings */
};

/* From https_proxy, http_proxy, all_proxy and no_proxy. */
int proxies_read(struct arena *arena, struct proxies *proxies, struct error *err);
/* Null if the host is reached directly. */
const struct proxy *proxy_for(const struct proxies *proxies, const char *name, bool is_tls);
/* Asks for a tunnel. Returns null, or why there is none. */
const char *proxy_tunnel(struct arena *arena, const struct proxy *proxy, int fd, const char *name,
                         int port);
/* The head of a plain request as the proxy is to get it, for that host alone and with no body. */
const char *proxy_head(struct arena *arena, const struct proxy *proxy,
                       const struct web_request *request, int port);
