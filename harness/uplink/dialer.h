/* The one process of a worker that connects to anything. The worker sends it what was dialled and
 * one end of a socket pair, and takes the connection away again by closing the other end. */
#pragma once

#include "common/verifier/uplink.h"
#include "harness/uplink/uplink.h"

#include <netinet/in.h>

struct dialling {
    enum way way;
    int port;                       /* for an uplink, its host's position from 1 */
    char address[INET6_ADDRSTRLEN]; /* for the relay */
};

/* Serves the connections that come over `socket`, each in a process of its own, until it closes. */
void dialer_serve(const struct uplink *uplink, int socket);
/* Returns the connection's socket, or -1. */
int dialer_call(int socket, const struct dialling *dialling);
