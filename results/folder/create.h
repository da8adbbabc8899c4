#pragma once

#include "common/support/error.h"

#include <sys/types.h>

/* Writes a file that must not exist yet. A failure is an input error, and leaves nothing behind. */
int file_create(const char *path, const char *text, mode_t mode, struct error *err);
