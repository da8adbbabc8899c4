/* An agent inside a container or a VM, as one profile. */
#pragma once

#include "common/support/error.h"

#include <jansson.h>

/* A new profile, which needs nothing more of either. `shipped` has their twins. */
json_t *profile_inside(const json_t *agent, const json_t *container, const json_t *shipped,
                       struct error *err);

/* The id of that profile, which the caller frees. */
char *inside_id(const json_t *agent, const json_t *container);
