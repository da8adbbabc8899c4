/* The bytes of the verifier's serial channel, which only this process and the observer hold. */
#pragma once

#include "common/support/buffer.h"
#include "common/support/error.h"

/* Lining up the byte stream comes before each conversation. Start from a zeroed handshake. */
struct handshake {
    char *token;
    char seen[64]; /* the current line */
    size_t used;
};
/* With `connect`, the observer takes requests after this; otherwise it only answers. */
void handshake_send(struct handshake *handshake, int channel, bool connect);
/* Waits up to a tenth of a second: 1 for done, 0 for not yet, -1 for a closed channel. */
int handshake_wait(struct handshake *handshake, int channel);
void handshake_free(struct handshake *handshake);

struct link {
    int channel;         /* borrowed, and lined up */
    struct buffer heard; /* what has come, for the owner to take out */
};

/* Goes on listening while it has to wait, since the observer may be waiting to be heard. */
int link_write(struct link *link, const char *text, struct error *err);
/* Waits up to a tenth of a second. -1 once the channel has closed. */
int link_read(struct link *link, struct error *err);
