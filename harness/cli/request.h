/* What the command line asks of a command. An option that was not given is null, zero or empty. */
#pragma once

#include "scan/scan.h"

enum { JOBS_LIMIT = 256, REPEAT_LIMIT = 1000, SHARD_LIMIT = 10000 };

struct shard_request {
    long long index, count; /* from 1 */
};

struct testbed_request {
    long long jobs;
    const char *accelerator, *uri;
};

struct uplink_request {
    struct texts hosts;
    const char *secret; /* a file */
};

struct review_request {
    const char *policy, *declarations;
    bool current;
};

/* Only a command's own file sees this. It hands on the parts that each layer needs. */
struct request {
    bool help; /* if set, nothing else is */
    struct texts operands;
    struct selection_request selection;
    struct scan_request scan;
    struct testbed_request testbed;

    /* Making a run. */
    const char *out, *private_key;
    struct uplink_request uplink;
    long long repeat;
    struct shard_request shard;
    bool isolate, resume;

    /* Judging one. */
    struct review_request review;

    /* Each of these belongs to one command. */
    const char *reuse;                /* scan */
    const char *format, *report_file; /* report; fix writes its patch there */
    const char *public_key;           /* verify */
    const char *language;             /* new */
    const char *target;               /* validate */
    bool json;                        /* list */
    bool outside;                     /* shell */
    bool all;                         /* image */
};
