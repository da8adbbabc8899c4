#pragma once

#include <limits.h>
#include <stdbool.h>

enum { FIRST_PREOPENED = 3 };

/* Gives the path of the preopened folder *fd, and moves on. False after the last. */
bool next_preopened(int *fd, char name[static PATH_MAX]);
