/* Runs a program on this machine whose only network is the relay. */
#pragma once

#include "harness/uplink/relay.h"

struct fenced {
    struct texts argv;
    const char *folder;    /* its working and temporary folder */
    struct buffer *output; /* gets its standard output */
    struct buffer *errors;
};

/* Returns its exit status, or -1. */
int fenced_run(const struct relay *relay, const struct fenced *how, struct error *err);
