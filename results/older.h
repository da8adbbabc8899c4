/* What a run by an earlier release may still approve. */
#pragma once

#include "results/review.h"

#define OLDER_SCAN                                                                                 \
    "This scan is older: it does not list the set-ups that it found, and may have passed over "    \
    "some or read the wrong files, so it approves nothing."

/* Whether it is a scan from before scans listed their set-ups. */
bool older_is_unlisted_scan(const struct plan *plan);
