/* One line from the verifier's observer. Whatever passes here can be stored as evidence and read
 * back, so that no verifier can cost a run its record. */
#pragma once

#include "common/support/buffer.h"

#include <jansson.h>

enum { EVENT_DEPTH_LIMIT = 8 };

/* The event as a new object; null if it is damaged or does not have this sequence number. *values
 * gains the number of values in it, which is what it costs in memory. */
json_t *event_parse(const struct buffer *line, size_t sequence, size_t *values);
