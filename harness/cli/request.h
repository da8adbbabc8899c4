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

struct request {
    bool help;          /* if set, nothing else is */
    struct texts words; /* the command's name and all that follows it */
    struct texts operands;
    struct selection_request selection;
    struct scan_request scan;
    bool scans;                 /* the profiles are the project's own */
    const struct plan *repeats; /* the scan that this one makes again; may be null */
    struct testbed_request testbed;

    /* Making a run. */
    const char *out, *private_key;
    struct texts uplink;
    const char *uplink_secret;
    long long repeat;
    struct shard_request shard;
    bool isolate, resume;
    bool is_quiet; /* the run is a step of another command, which shows the outcome */

    /* Judging one. */
    const char *policy, *declarations;
    bool current;

    /* Each of these belongs to one command. */
    const char *format, *report_file; /* report; fix writes its patch there */
    const char *public_key;           /* verify */
    const char *language;             /* new */
    const char *target;               /* validate */
    bool json;                        /* list */
    bool outside;                     /* shell */
    bool all;                         /* image */
};
