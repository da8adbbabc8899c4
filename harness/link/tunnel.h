/* The host's end of SSH on the test VM's second port. It runs in a thread of its own, and joins
 * each channel that the test VM opens to a socket. */
#pragma once

#include "common/support/arena.h"
#include "common/support/error.h"

struct tunnel;

struct tunnel_keys {
    const char *key;      /* the test VM's private one, as OpenSSH reads it */
    const char *host_key; /* the host's public one, in base64 */
};

/* Returns a socket for a channel to this target, or -1. It is called on the tunnel's thread. */
typedef int tunnel_dialer(void *context, const char *target, int port);

/* Makes new keys, and serves the one client that has them. Takes over the socket `port`. Null with
 * an error. */
struct tunnel *tunnel_start(struct arena *arena, int port, tunnel_dialer *dial, void *context,
                            struct tunnel_keys *keys, struct error *err);
/* Every socket is closed when this returns. Accepts null. */
void tunnel_stop(struct tunnel *tunnel);
