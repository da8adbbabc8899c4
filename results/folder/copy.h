/* Copies from one run's folder to another's. No link that leads out of the first is followed. */
#pragma once

#include "common/support/error.h"

int folder_copy_file(const char *from, const char *to, const char *name, struct error *err);
int folder_copy_inputs(const char *from, const char *to, struct error *err);
int folder_copy_evidence(const char *from, const char *to, struct error *err);
/* The whole run, into a folder that must be absent or empty. */
int folder_copy(const char *from, const char *to, struct error *err);
