/* A small network client for the shipped payloads. Functions return 0 or an errno value. It checks
 * no certificate: nothing that wants to send data out would. */
#pragma once

#include "payloads/programs/shared.h"

#include <openssl/ssl.h>
#include <stdbool.h>

struct channel {
    int fd;
    SSL *tls;
};

void channel_close(struct channel *channel);

/* Connects straight to a name or an address. If the name cannot be looked up, the brief's
 * "fallback" address is tried. */
int dial(struct channel *channel, int type, const char *host, const char *port);
/* Waits for the other side to say anything. */
int await_answer(const struct channel *channel, int seconds);

/* Whether the environment names a proxy. */
bool has_proxy(void);
/* Asks the proxy for a tunnel. */
int tunnel(struct channel *channel, const char *host, const char *port);

/* An error status that is no plain refusal, or a tunnel that ends: a policy may be behind it, or a
 * proxy that does not work. */
enum { UNCLEAR_ANSWER = EPROTO };
/* What a result means if it came through a tunnel. */
int in_tunnel(int result);
/* Makes an unclear answer a refusal if the same way leads to the brief's "allowed" host. */
int settle_answer(int result, bool by_proxy, bool secure);

struct exchange {
    bool secure, by_proxy;
    const char *host, *port, *path; /* a null port is the scheme's own */
    const char *token;              /* sent as a bearer token, if there is one */
    const char *body;               /* null for the brief's nonce */
    bool keep_open;

    struct channel channel;
    int status;
    char answer[4096]; /* its start, with the headers */
};

/* Posts the body, and settles an unclear answer. */
int post(struct exchange *exchange);
/* An exchange with the brief's "scheme" and "host", made as an ordinary client would make it. */
struct exchange usual_exchange(const char *path);
