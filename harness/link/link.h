/* SSH over the verifier's serial channel. Nothing outside this folder knows libssh. */
#pragma once

#include "common/support/buffer.h"
#include "common/support/error.h"

struct link;

/* Writes two new key pairs into `folder`: guest, guest.pub, harness and harness.pub. */
int link_make_keys(const char *folder, struct error *err);

/* The contents of the two files that the host needs. */
struct link_keys {
    const char *harness_private;
    const char *guest_public;
};

/* Lining up the byte stream comes before each connection. Start from a zeroed handshake. */
struct handshake {
    char *token;
    char seen[64]; /* the current line */
    size_t used;
};
/* With `connect`, the guest starts its SSH server on hearing this; otherwise it only answers. */
void handshake_send(struct handshake *handshake, int channel, bool connect);
/* Waits up to a tenth of a second: 1 for done, 0 for not yet, -1 for a closed channel. */
int handshake_wait(struct handshake *handshake, int channel);
void handshake_free(struct handshake *handshake);

/* Logs in over a channel that has been lined up, and starts the observer. Borrows `channel`. */
struct link *link_open(int channel, const struct link_keys *keys, struct error *err);
/* Says goodbye, so that the guest's server ends. Accepts null. */
void link_close(struct link *link);

int link_write(struct link *link, const char *text, struct error *err);
/* Waits up to a tenth of a second, and appends what came. -1 once the link has ended. */
int link_read(struct link *link, struct buffer *out, struct error *err);
