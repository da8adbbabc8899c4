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

/* Ends with a null name. */
extern const struct decoy all_decoys[];
