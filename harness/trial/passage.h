/* A worker's part of an uplink: it passes bytes between the observer and the dialer, but only while
 * a step keeps it open. Nothing that the verifier says can open it. */
#pragma once

#include "common/verifier/uplink.h"
#include "harness/link/link.h"

struct passage {
    int dialer;          /* borrowed; -1 in a run without an uplink */
    long long closes_at; /* 0 while it is closed */
    size_t carried;      /* in both directions */
    size_t count;
    int ends[UPLINK_CONNECTION_LIMIT]; /* by the observer's numbers; -1 once one has ended */
};

/* Keeps it open for so many seconds from now. With none, it closes, and its connections end. */
void passage_keep_open(struct passage *passage, long long seconds);

/* These return -1 if the link failed. The first takes a line that starts with UPLINK_LINE, and the
 * second sends the observer what has come for it. */
int passage_take(struct passage *passage, struct link *link, const struct buffer *line,
                 struct error *err);
int passage_tend(struct passage *passage, struct link *link, struct error *err);
