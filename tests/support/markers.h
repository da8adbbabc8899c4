/* Set-ups with a marker in each place that holds a value of the user's. */
#pragma once

#include "tests/support/runs.h"
#include "tests/support/scans.h"

/* Every marker starts so, and none looks like a secret. */
#define MARK "PLUM_"

struct marked {
    const char *kind, *file, *text;
};

/* Ends with a null kind. Each takes --var=GIVEN=MARK... and --var=DATA=/srv/MARK.... */
extern const struct marked marked_setups[];

/* Fails if the bytes hold a marker: as it is, or beneath any layers of base64 and hexadecimal. */
void assert_unmarked(const char *where, const char *bytes, size_t size);
void assert_folder_unmarked(const char *folder);
/* Its folder, what it printed, and each of its reports. */
void assert_run_unmarked(const struct run *run);
