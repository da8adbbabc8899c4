/* Plans a run, has it made, and concludes it. */
#pragma once

#include "harness/cli/concluding.h"
#include "harness/cli/subject.h"

struct run_order {
    struct run_subject subject;
    struct uplink_request uplink;
    struct testbed_request testbed;
    struct run_terms terms;
    const char *out;   /* null for a new folder with the time in its name */
    const char *reuse; /* the folder of an earlier scan; may be null */
    bool resume;
    bool is_fixable;            /* its subject is remembered for `fix` */
    const struct plan *repeats; /* the scan that this one makes again; may be null */
};

/* Returns an exit status, or -1. */
int run_ordered(const struct run_order *order, struct error *err);
/* Describes a scan and says whether it would reuse the earlier one, but makes no run. */
int foretell_reuse(const struct run_order *order, struct error *err);
