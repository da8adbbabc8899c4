/* What the host, the observer and the checkers agree on about the streams between the test VM and
 * the host: an uplink's, the relay's, and a terminal. Each is an SSH channel on the second port.
 * Its target is the name of its way, or for the relay the address that was dialled. */
#pragma once

enum way {
    WAY_UPLINK, /* the target's port is the host's position, from 1 */
    WAY_RELAY,
    WAY_TERMINAL,
    WAY_PROBE, /* the host itself answers */
};
#define WAY_NAMES "uplink", "relay", "terminal", "probe"

#define UPLINK_SECRET "/run/sandsieve/uplink-secret"
/* A name gets this address in the verifier, with its position from 1 as the last part. No payload
 * is aimed at this network. */
#define UPLINK_NETWORK "192.88.99."

/* This file is there while the relay is open. A launcher that has downloaded all it needs may say
 * the line on its standard error, and wait for the file to go. */
#define RELAY_IS_OPEN "/run/sandsieve/online"
#define RELAY_NOT_NEEDED "sandsieve: the set-up is complete\n"
/* A file for each answer that ranges.sh has kept. */
#define RELAY_ANSWERS "/run/sandsieve/answers"

enum {
    UPLINK_HOST_LIMIT = 16,
    RELAY_HOST_LIMIT = 200,
    STREAM_LIMIT = 256, /* at a time, in one test VM */
    /* The uplink closes so long after a launch at the latest. A runner that is not released waits
     * for longer than that before its first payload. */
    UPLINK_WINDOW_S = 20,
    UPLINK_PATIENCE_S = 30,
    /* How long the relay may stay open for one launch, and for the builds of one set-up. */
    RELAY_LAUNCH_S = 1800,
    RELAY_BUILD_S = 7200,
};
