/* Follows a page of the docs as a reader would. */
#pragma once

#include "tests/support/runs.h"

/* Runs each `sh` block of docs/PAGE in the scratch folder, with the released program as
 * `sandsieve`. Each has to succeed. Returns what each printed, as an array of strings. */
const json_t *follow_tutorial(const char *page);
/* The run that a command left in this folder of the scratch folder. */
struct run run_in(const char *name);
/* Writes what `docker save` would to the scratch folder, for an image whose entry point is absent.
 * `make_layer` is shell commands that leave its files in layer.tar. */
void save_image(const char *name, const char *make_layer);
/* Writes a container engine's seccomp profile to the scratch folder, and returns its path. */
const char *seccomp_without_connect(void);
