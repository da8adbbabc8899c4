/* The names of the pretend internet, and their addresses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Sites that a sandbox may let through without its user knowing. Ends with null. Stored runs are
 * checked against this table, so another set of names needs a table and a placeholder of its own.
 */
extern const char *const known_sites[];

/* In network byte order. A name always has the same address, so that a firewall that was filled
 * from look-ups before the save still works. A known site has its address to itself, and the names
 * that payloads try as denied ones share none with any other name. */
uint32_t site_address(const char *name);
/* Whether the label before a name's last one starts with this word. */
bool site_is_of(const char *name, const char *maker);
