/* Memory that is freed all at once. A plan, a record or a batch's evidence lives in one arena, so
 * its parts can point at each other freely. */
#pragma once

#include "common/support/error.h"

#include <stddef.h>

struct arena {
    struct arena_block *last;
};

void arena_free(struct arena *arena);
#define AUTO_ARENA __attribute__((cleanup(arena_free)))

/* Frees it, after overwriting what was allocated in it, which may be secret. */
void arena_wipe(struct arena *arena);

/* Zeroed. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* A copy of a value, such as a compound literal. */
#define ARENA_NEW(arena, ...)                                                                      \
    ((__typeof__(__VA_ARGS__) *)arena_copy(arena, &(__VA_ARGS__), sizeof(__VA_ARGS__)))

/* Each accepts null, and returns that. */
const char *arena_text(struct arena *arena, const char *text);
/* Takes over a string from malloc. */
const char *arena_adopt(struct arena *arena, char *text);
const char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Calls `release` when the arena is freed. */
void arena_defer(struct arena *arena, void (*release)(void *thing), void *thing);
