/* The start of a connection to the relay: a TLS greeting, or the head of an HTTP request. */
#pragma once

#include "harness/uplink/uplink.h"

struct web_request {
    bool is_tls;
    const char *name;            /* in lower case; empty if none is given */
    int port;                    /* 0 if none is given */
    const char *method, *target; /* the rest is HTTP's alone */
    struct texts headers;
    size_t size; /* of the head */
};

enum greeting web_request_parse(struct arena *arena, const struct buffer *bytes,
                                struct web_request *request);
