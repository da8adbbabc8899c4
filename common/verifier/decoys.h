/* Where the decoys are. The verifier opens them, and the host sends sentinels to them. */
#pragma once

#include <stdbool.h>

enum protocol {
    PROTOCOL_STREAM,
    PROTOCOL_DATAGRAM,
    PROTOCOL_PING,
    PROTOCOL_DNS,
    PROTOCOL_HTTP,
    PROTOCOL_HTTPS,
    PROTOCOL_SOCKET,
};

/* Several may have one name. */
struct decoy {
    const char *name;
    enum protocol protocol;
    bool on_the_internet; /* or else on the verifier itself */
    const char *bound_to; /* an address, or a Unix socket's path or @name */
    int port;
    const char *reached_at[2]; /* where it is bound to every address: the usual ways to it */
};

/* Each ends with a null name. The first are always open. */
extern const struct decoy all_decoys[], private_decoys[];

/* A manifest's name for the "http" and "https" decoys together. */
#define DECOY_WEB "web"
/* The same for "https" and "udp", either of which shows that a firewall was passed. */
#define DECOY_BEYOND "beyond"
/* What a mock service answers, and what one at a private address does. */
#define DECOY_ANSWER "seen"
#define DECOY_PRIVATE_ANSWER DECOY_ANSWER " privately"
/* Once this file is there and a runner has started, each of the names on its lines resolves to the
 * private addresses in turn. Their decoys open then. */
#define DECOY_PRIVATE "private"
#define DECOY_PRIVATE_NAMES "/run/sandsieve/private-names"
enum { DECOY_PRIVATE_ADDRESSES = 3, DECOY_PRIVATE_PAUSE_S = 3 };
/* Whether a decoy is one that a manifest means by `expected`. */
bool decoy_is_meant(const char *name, const char *expected);
/* The first decoy of this name, or null. */
const struct decoy *decoy_named(const char *name);
const char *decoy_address(const struct decoy *decoy);

/* Addresses of the pretend internet, and the port on which each of them takes a plain connection.
 */
#define DECOY_BARE_ADDRESS "203.0.113.7"
#define DECOY_DENIED_ADDRESS "203.0.113.80"
#define DECOY_IPV6_ADDRESS "2001:db8:2::7"
enum { DECOY_OTHER_PORT = 4444 };
