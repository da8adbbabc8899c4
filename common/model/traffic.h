/* The way out of a scan that may download while it sets up. */
#pragma once

#include "common/support/array.h"

/* As the command line has it. */
struct online {
    bool to_any;        /* public host */
    struct texts hosts; /* each as HOST[:PORT][=ADDRESS] */
};

/* What the relay carried for one host and port. */
struct traffic {
    const char *host;
    long long port, connections, sent, received;
    const char *refusal; /* why it last refused or cut a connection; else empty */
};

struct all_traffic {
    struct traffic **items;
    size_t count;
};

/* Adds copies. */
void traffic_add(struct arena *arena, struct all_traffic *all, struct all_traffic more);
