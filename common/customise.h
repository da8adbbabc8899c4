/* The user's own set-up, laid over one loaded profile. That makes the profile's origin
 * "user", and lists under its "changes" whatever the suite had to add or rewrite. */
#pragma once

#include "common/error.h"

#include <jansson.h>

/* Applies --config, --image, --run-arg, --sandbox-version, --guest-package, --guest-file and
 * --allow-host, as far as `options` has them. */
int customise_profile(json_t *profile, const json_t *options, struct error *err);
/* The first such option that `options` has, or null. */
const char *customising_option(const json_t *options);
