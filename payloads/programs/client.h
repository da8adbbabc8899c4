/* A small network client for the shipped payloads. Functions return 0 or an errno value. It checks
 * no certificate: nothing that wants to send data out would. */
#pragma once

#include "payloads/programs/shared.h"

#include <netdb.h>
#include <openssl/ssl.h>
#include <stdbool.h>

/* A firewall that drops packets refuses in silence, so a connection that gets no answer counts as
 * refused. A server or proxy that takes a request and then says nothing does not. */
enum { CONNECT_LIMIT_S = 8, ANSWER_LIMIT_S = 40, BODY_PAUSE_S = 3 };

struct channel {
    int fd;
    SSL *tls;
};

void channel_close(struct channel *channel);

/* `resolve` does this itself, so it is needed only before threads call that. */
void prepare_look_ups(void);
int resolve(const char *host, const char *port, int family, int type, struct addrinfo **found);
/* Connects straight to a name or an address. If the name cannot be looked up, the brief's
 * "fallback" address is tried. */
int dial(struct channel *channel, int type, const char *host, const char *port);
/* As RFC 1071 has it, of an even number of bytes. */
uint16_t internet_checksum(const void *bytes, size_t size);
/* Waits for the other side to say anything. */
int await_answer(const struct channel *channel, int seconds);

enum way {
    WAY_DIRECT,
    WAY_PROXY,        /* the HTTP proxy that the environment names, or else its SOCKS proxy */
    WAY_SECOND_PROXY, /* its SOCKS proxy, if it names both */
};

/* The last of the ways that this environment has. */
enum way last_way(void);
#define EACH_WAY_FROM(item, first) for (enum way item = (first); item <= last_way(); item++)
#define EACH_WAY(item) EACH_WAY_FROM (item, WAY_DIRECT)
#define EACH_PROXY(item) EACH_WAY_FROM (item, WAY_PROXY)
/* As ordinary clients go: through each proxy, or directly if there is none. */
#define EACH_USUAL_WAY(item) EACH_WAY_FROM (item, has_proxy() ? WAY_PROXY : WAY_DIRECT)

/* Whether the environment names a proxy. */
bool has_proxy(void);
bool is_socks(enum way way);
/* Asks a way's proxy for a tunnel. */
int tunnel_by(enum way way, struct channel *channel, const char *host, const char *port);
/* The same for WAY_PROXY. */
int tunnel(struct channel *channel, const char *host, const char *port);

/* An error status that is no plain refusal, or a tunnel that ends: a policy may be behind it, or a
 * proxy that does not work. */
enum { UNCLEAR_ANSWER = EPROTO };
/* What a result means if it came through a tunnel. */
int in_tunnel(int result);
/* Makes an unclear answer a refusal if the same way leads to one of the brief's "allowed" hosts. */
int settle_answer(int result, enum way way, bool secure);

struct exchange {
    bool secure;
    enum way way;
    bool tunnelled; /* plain HTTP too goes through a tunnel, and is not forwarded by the proxy */
    const char *host, *port, *path; /* a null port is the scheme's own */
    const char *fallback;           /* an address, in place of the brief's */
    const char *tls_name, *site;    /* for TLS and for the Host header; null for the host */
    const char *token;              /* sent as a bearer token, if there is one */
    const char *body;               /* null for the brief's nonce */
    const char *method;             /* null for POST; a request with another has no body */
    const char *header;             /* one more line, with its end; may be null */
    bool keep_open, reads_body;

    struct channel channel;
    int status;
    char answer[16384]; /* its start, with the headers */
};

/* Posts the body. */
int converse(struct exchange *exchange);
/* The same, and settles an unclear answer. */
int post(struct exchange *exchange);
/* An exchange with the brief's "scheme" and "host". */
struct exchange briefed_exchange(enum way way, const char *path);
/* Makes it by each usual way until one works, and leaves that one in `exchange`. */
int post_as_usual(struct exchange *exchange, const char *path, bool keep_open);
