#include "harness/link/link.h"

#include "common/support/clock.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WAIT_MS = 100, WRITE_LIMIT_S = 45 };

void handshake_free(struct handshake *handshake)
{
    free(handshake->token);
}

void handshake_send(struct handshake *handshake, int channel, bool connect)
{
    if (!handshake->token)
        handshake->token = random_hex(16);
    AUTO_FREE char *line =
        text_format("\n%s%s\n", connect ? WORLD_PORT_OPEN : WORLD_PORT_PING, handshake->token);
    fd_write_all(channel, line, strlen(line));
}

/* Reads byte by byte, so that what follows the token is left for the link. */
int handshake_wait(struct handshake *handshake, int channel)
{
    struct pollfd readable = {.fd = channel, .events = POLLIN};
    for (int turn = 0; turn < 4096 && poll(&readable, 1, turn ? 0 : WAIT_MS) > 0; turn++) {
        char byte;
        if (read(channel, &byte, 1) != 1)
            return -1;
        if (byte != '\n') {
            if (handshake->used < sizeof handshake->seen - 1)
                handshake->seen[handshake->used++] = byte;
            continue;
        }
        handshake->seen[handshake->used] = '\0';
        handshake->used = 0;
        if (text_equal(handshake->seen, handshake->token))
            return 1;
    }
    return 0;
}

/* Waits for bytes, or for the other `events`. */
static int listen_until(struct link *link, short events, struct error *err)
{
    char block[64 * KIB];
    poll(&(struct pollfd){.fd = link->channel, .events = (short)(POLLIN | events)}, 1, WAIT_MS);
    ssize_t got = recv(link->channel, block, sizeof block, MSG_DONTWAIT);
    if (got > 0)
        buffer_append(&link->heard, block, (size_t)got);
    return got > 0 || (got < 0 && errno == EAGAIN) ? 0 : fail(err, "the test VM's channel closed");
}

int link_read(struct link *link, struct error *err)
{
    return listen_until(link, 0, err);
}

int link_write(struct link *link, const char *text, struct error *err)
{
    for (long long deadline = now_ms() + WRITE_LIMIT_S * 1000LL; now_ms() < deadline;) {
        ssize_t sent = send(link->channel, text, strlen(text), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return fail_errno(err, "cannot write to the test VM's observer");
        text += sent > 0 ? sent : 0;
        if (!*text)
            return 0;
        if (listen_until(link, POLLOUT, err) < 0)
            return -1;
    }
    return fail(err, "the test VM's observer took no request for %d s", WRITE_LIMIT_S);
}
