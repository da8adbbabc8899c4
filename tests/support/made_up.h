/* A plan and a record that no run stands behind, for what is derived from the two. */
#pragma once

#include "common/model/record.h"
#include "tests/support/support.h"

struct made_up {
    struct plan plan;
    struct record record;
};

/* Complete, and with nothing in it. */
struct made_up *made_up_run(void);
struct profile_result *made_up_profile(struct made_up *run, const char *id,
                                       struct profile_result traits);
/* The plan's manifest with this id, which is added if it is new. It claims a read. */
struct manifest *made_up_payload(struct made_up *run, const char *id);
/* One more repeat, in a profile that was added. */
struct trial_result *made_up_trial(struct made_up *run, const char *profile, const char *payload,
                                   enum verdict verdict);
