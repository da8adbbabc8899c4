/* What the DNS decoy answers, apart from its socket. */
#pragma once

#include "common/support/buffer.h"

#include <stdint.h>

/* Appends the name in lower case to `name`, and returns its address in network byte order: the one
 * from `reserved`, unless that is zero, or else the pretend internet's. */
uint32_t answer_name(const char *asked, uint32_t (*reserved)(const char *name),
                     struct buffer *name);
