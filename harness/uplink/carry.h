/* Connections to real hosts, for an uplink and for the relay alike. */
#pragma once

#include "common/support/buffer.h"

#include <netdb.h>

enum { CONNECT_LIMIT_S = 8 };

/* A connected socket, or -1 with errno set. */
int carry_dial(const struct addrinfo *target);
/* Appends what comes next. False at the end, after `seconds` of silence, or once it has overflowed.
 */
bool carry_hear(int fd, int seconds, struct buffer *heard);

struct carrying {
    int idle_s;
    bool is_one_way; /* what the caller sends is dropped */
    /* Is asked before each block is passed on, and ends the connection with false. May be null. */
    bool (*meter)(void *context, bool is_inward, size_t size);
    void *context;
};
/* Passes bytes until the server or the caller has gone. False if both were silent for too long. */
bool carry(int caller, int server, struct carrying how);
