/* A firewall script may fetch a server's address ranges, allow them, and then check that it still
 * reaches that server. So the server's name has to resolve inside them. */
#pragma once

#include <stdint.h>

/* The address for `name`, given that server's answer. It is `usual` if that lies in a fitting
 * range, and 0 if the answer lists no public range. All are in network byte order. */
uint32_t ranges_address(const char *name, const char *answer, uint32_t usual);
