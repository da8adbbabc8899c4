/* What each type of event has to have. A checker never sees one that lacks any of it, so that no
 * missing field can read as success. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

bool event_is_whole(const json_t *event, long long catalogue_version);
