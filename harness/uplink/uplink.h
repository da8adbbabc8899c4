/* The way out that a sandbox's own runtime may have, to sign in to its maker. */
#pragma once

#include "common/model/profile.h"
#include "common/support/buffer.h"

#include <jansson.h>
#include <netdb.h>

struct uplink_host {
    const char *name;    /* or an address */
    const char *port;    /* in digits */
    const char *address; /* if one was given literally; otherwise null */
    bool is_named, has_port;
    ARRAY(const struct addrinfo *) targets; /* once it has been looked up */
};

struct relay;

struct uplink {
    ARRAY(struct uplink_host *) hosts;
    const char *secret;        /* may be null */
    const struct relay *relay; /* of a scan that may download; else null */
};

/* hosts.c */
/* Reads HOST[:PORT][=ADDRESS], where IPv6 addresses are in brackets. Null with an input error. */
struct uplink_host *uplink_host_parse(struct arena *arena, const char *option, const char *typed,
                                      struct error *err);
/* In that form, with its port. */
const char *uplink_host_text(struct arena *arena, const struct uplink_host *host);
/* Whether an address, in text, is one of the internet at large. */
bool uplink_is_public(const char *address);
/* Fills a zeroed uplink. Names are looked up here, once, and keep only their public addresses. */
int uplink_open(struct arena *arena, struct uplink *uplink, struct texts hosts,
                struct profiles profiles, struct error *err);

/* hello.c */
enum greeting { GREETING_PARTIAL, GREETING_RIGHT, GREETING_WRONG };
enum { NAME_ROOM = 256 };
/* Whether a connection's first bytes are a TLS greeting. If so, `name` gets the name in it, in
 * lower case; or is left empty. */
enum greeting tls_greeting(const struct buffer *bytes, char name[NAME_ROOM]);
/* Whether they are one for this host: with its name, or for an address, with no other name. */
enum greeting uplink_greeting(const struct uplink_host *host, const struct buffer *bytes);

/* secret.c */
int uplink_read_secret(struct arena *arena, struct uplink *uplink, const char *path,
                       struct error *err);
/* Overwrites the pieces of the secret in a job's answer, plain or in base64. No length changes. */
void uplink_scrub(const char *secret, json_t *answer);
