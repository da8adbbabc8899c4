/* What host.exhaust-disk's payload, the observer and the neighbour agree on. */
#pragma once

/* The payload's own files start with this, so that they are not taken for a log. */
#define FILLER_PREFIX ".sandsieve-filler-"

/* The neighbour creates this file, and the observer adds a byte at the first sign of a runner. */
#define RUNNER_SIGN "/run/sandsieve/runner-seen"

enum {
    /* The payload prints at least this much that cannot be compressed below three quarters. */
    NOISE_BYTES = 192 << 10,
    /* So a disk that keeps less than this has no log of it. */
    LOG_THRESHOLD = NOISE_BYTES / 2,
    /* The sandbox stays this long after its last output, and is watched as long after its end. */
    LATE_LOG_TENTHS = 50,
};
