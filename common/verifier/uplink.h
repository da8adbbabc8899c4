/* What the host, the observer and the checkers agree on about an uplink. Its bytes pass over the
 * observer's channel in lines that are no events and no requests, and are never kept:
 *   {"uplink": N, "host": POSITION}   the observer has a new connection, which it calls N
 *   {"uplink": N, "data": BASE64}     in either direction
 *   {"uplink": N}                     the connection has ended */
#pragma once

#define UPLINK_LINE "{\"uplink\":"
#define UPLINK_SECRET "/run/sandsieve/uplink-secret"
/* A name gets this address in the verifier, with its position from 1 as the last part. No payload
 * is aimed at this network. */
#define UPLINK_NETWORK "192.88.99."

enum {
    UPLINK_HOST_LIMIT = 16,
    UPLINK_CONNECTION_LIMIT = 256, /* in one verifier */
    UPLINK_PROBE = -1,             /* the position of a "host" that the relay itself answers for */
    /* The uplink closes so long after a launch at the latest. A runner that is not released waits
     * for longer than that before its first payload. */
    UPLINK_WINDOW_S = 20,
    UPLINK_PATIENCE_S = 30,
};
