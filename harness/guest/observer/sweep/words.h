/* Picks the words that look like paths, variables, addresses and ports out of a text. It takes no
 * notice of the flags that they belong to, and does no input or output. */
#pragma once

#include "common/support/array.h"

#define DIGITS "0123456789"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define IN_NAMES UPPER LOWER DIGITS "_"

struct words {
    struct texts paths, variables, addresses, ports;
    struct texts in_paths;      /* variables that a path is made of */
    struct texts private_paths; /* that are part of a value */
};

/* A target's name is recorded, so no variable or path is taken from where one of the user's
 * `values` stands. They are one a line. */
struct words words_in(struct arena *arena, const char *text, const char *values);
