/* Overwrites secret texts in a program's output: as they are, or in JSON, hexadecimal or base64.
 * No length changes. */
#pragma once

#include "common/support/array.h"

enum {
    MASK_SHORTEST = 6, /* a shorter text cannot be told from other output */
    MASK_PIECE = 12,
};

struct mask;

/* Output is cut and wrapped anywhere, so a long text is looked for as each of its pieces. */
struct texts mask_pieces(struct arena *arena, struct texts secrets);
const struct mask *mask_new(struct arena *arena, struct texts pieces);
/* Returns whether it found any. */
bool mask_apply(const struct mask *mask, char *bytes, size_t size);
