/* tests/removal has each protective setting of some hardened profiles. An entry is a part of a
 * `setting` to go `without`, perhaps `with` another in its place, or a line of the `proxy`. It
 * names the payload that then `breaches`, or says why none does, under `because`. */
#pragma once

#include "tests/support/support.h"

/* The entries of each profile, by its id. */
const json_t *removals(void);
/* A profile's setting with the entry's part replaced. */
const char *setting_without(const char *setting, const json_t *entry);
