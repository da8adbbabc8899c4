/* A worker's part of the streams: it joins the test VM's channels to the dialer, or to a terminal,
 * but only while a step keeps it open. Nothing that the test VM says can open it. */
#pragma once

#include "common/verifier/message.h"
#include "harness/link/tunnel.h"
#include "harness/vm/vm.h"

struct side_port {
    int dialer;            /* borrowed; -1 in a run with no way out */
    int terminal;          /* for the first channel that asks for one; else -1 */
    long long closes_at;   /* 0 while it is closed */
    struct vm *vm;         /* borrowed */
    struct tunnel *tunnel; /* null until the test VM is told to open its end */
};

/* Keeps it open for so many seconds from now. With none, it closes, and its connections end. */
void side_port_keep_open(struct side_port *side_port, long long seconds);
/* Closes it if its time is up. */
void side_port_tend(struct side_port *side_port);
/* Starts the host's end for an OP_UPLINK_OPEN, which gets the keys; unless it is closed. */
int side_port_begin(struct arena *arena, struct side_port *side_port, struct message *opening,
                    struct error *err);
