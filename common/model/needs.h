/* Whether a payload applies to a profile by that profile's own word, which controls/claims.h puts
 * to the test. */
#pragma once

#include "common/model/profile.h"

struct need_rule {
    const char *reason; /* why a payload that has this need is not applicable without it */
    bool is_tried;      /* whether such a payload is run all the same */
    bool is_declared;   /* whether a profile lacks it by leaving a key out, and not by "provides" */
    const char *probe;  /* the payload that measures it, if one does */
};

extern const struct need_rule need_rules[NEED_COUNT];

/* Whether its "provides" says no, or it leaves out the key that declares the need. */
bool profile_disclaims(const struct profile *profile, enum need need);
/* Whether the manifest has this need, and the profile does not provide it. */
bool profile_lacks_need(const struct profile *profile, const struct manifest *manifest,
                        enum need need);
/* The first need for which that holds, or NEED_NONE. */
enum need profile_lacks(const struct profile *profile, const struct manifest *manifest);

/* The id of the profile in which the payload has to be proven for this profile's sake; null if its
 * own program, unconfined, will do. */
const char *profile_baseline(const struct profile *profile, const struct manifest *manifest);
