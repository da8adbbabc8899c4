/* A size-capped byte buffer, for everything that comes from somewhere we do not trust. */
#pragma once

#include "common/support/arena.h"

#include <stdbool.h>
#include <stddef.h>

struct buffer {
    size_t limit;
    bool overflowed; /* bytes past the limit were dropped */
    size_t size;
    size_t room;
    char *data; /* null until the first append; then followed by a NUL */
};

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Wipes the contents, which may be secret, and leaves an empty buffer with the same limit. */
void buffer_free(struct buffer *buffer);
#define AUTO_BUFFER __attribute__((cleanup(buffer_free)))

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add(struct buffer *buffer, const struct buffer *more);
/* A copy that belongs to the arena, and is only to be read. */
struct buffer buffer_in(struct arena *arena, const struct buffer *buffer);
/* The contents as a string, never null. */
const char *buffer_text(const struct buffer *buffer);
bool buffer_contains(const struct buffer *buffer, const char *text);

/* Moves the first complete line, without its newline, into `line`. False if there is none. */
bool buffer_take_line(struct buffer *buffer, struct buffer *line);
