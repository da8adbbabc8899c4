/* Follows a page of the docs as a reader would. */
#pragma once

#include "tests/support/support.h"

/* Runs each `sh` block of docs/PAGE in the scratch folder, with the released program as
 * `sandsieve`. Each has to succeed. Returns what each printed, as an array of strings. */
const json_t *follow_tutorial(const char *page);
