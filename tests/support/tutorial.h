/* Follows a page of the docs as a reader would. */
#pragma once

#include "tests/support/runs.h"

/* Runs each `sh` block of docs/PAGE in the scratch folder, with the released program as
 * `sandsieve`. Each has to succeed. Returns what each printed, as an array of strings. */
const json_t *follow_tutorial(const char *page);
/* The run that a command left in this folder of the scratch folder. */
struct run run_in(const char *name);
