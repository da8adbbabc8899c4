/* The user's own set-up, laid over one loaded profile. That makes the profile's origin
 * "user", and lists under its "changes" whatever the suite had to add or rewrite. */
#pragma once

#include "common/catalogue/select.h"

#include <jansson.h>

int customise_profile(json_t *profile, const struct customisation *custom, struct error *err);
/* The name of the first option that was given, or null. */
const char *customising_option(const struct customisation *custom);
