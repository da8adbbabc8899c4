/* Stores a batch's result as evidence, without the user's values or an uplink's secret. */
#pragma once

#include "harness/testbed/masking.h"
#include "harness/trial/job.h"
#include "harness/trial/script.h"

struct storing {
    const char *folder;
    struct masking masking;
    const char *uplink_secret; /* may be null */
};

int store_result(const struct storing *storing, const struct staged_batch *staged,
                 const struct job_result *result, struct error *err);
