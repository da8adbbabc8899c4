/* Finds an item of a long array by its name, without a search through the array. */
#pragma once

#include "common/support/array.h"

#include <stdint.h>

#define NO_POSITION SIZE_MAX

struct positions {
    struct named_position *root;
};

/* Gives the name this position unless it has one, and returns the one that it has. The name is not
 * copied. */
size_t positions_add(struct arena *arena, struct positions *positions, const char *name,
                     size_t position);
/* NO_POSITION if the name has none. */
size_t positions_find(struct positions positions, const char *name);

/* The first of each text, in their order. */
struct texts distinct_texts(struct arena *arena, struct texts texts);
