/* The names in a repository's index. libgit2 reads neither a split nor a sparse one, nor one with
 * SHA-256, and all three differ little in how they hold names: see gitformat-index(5). */
#pragma once

#include "common/support/array.h"
#include "common/support/error.h"

/* Fills `names`, sorted. `folder` is the repository's own, and `hash_size` is in bytes. */
int tracked_read(struct arena *arena, const char *folder, size_t hash_size, struct texts *names,
                 struct error *err);
/* With a slash at its end, the name stands for any file in that folder. */
bool tracked_has(struct texts names, const char *name);
