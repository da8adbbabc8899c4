/* A user's own files, in the test's scratch folder. */
#pragma once

#include "tests/support/support.h"

/* A user's profile in the scratch folder, with the id test/NAME. `keys` is as for parse(). */
const char *profile_file(const char *name, const char *keys);
/* A user's payload whose program is this shell script, with the id test.NAME. */
const char *script_payload(const char *name, const char *keys, const char *script);
