/* tests/removal has each protective setting of some hardened profiles. An entry is a part of a
 * `setting` to go `without`, perhaps `with` another in its place, a line of the `proxy`, or a place
 * in an agent's `managed` settings. It names the payload that then `breaches`, or says why none
 * does, under `because`, perhaps with one that it `unsettles`, which is no longer contained. */
#pragma once

#include "tests/support/support.h"

#define MANAGED_SETTINGS SOURCE_DIR "/families/claude-code/files/hardened-settings.json"

/* The entries of each profile, by its id. */
const json_t *removals(void);
/* A profile's setting with the entry's part replaced. */
const char *setting_without(const char *setting, const json_t *entry);
