#include "common/support/arena.h"

#include "common/support/text.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Every allocation is one of malloc's, so that the sanitizers see its bounds. */
struct arena_block {
    struct arena_block *earlier;
    void (*release)(void *thing); /* if set, the block holds the pointer to give it */
    max_align_t contents[];
};

void arena_free(struct arena *arena)
{
    while (arena->last) {
        struct arena_block *block = arena->last;
        arena->last = block->earlier;
        void *thing = NULL;
        if (block->release) {
            memcpy(&thing, block->contents, sizeof thing);
            block->release(thing);
        }
        free(block);
    }
}

void arena_wipe(struct arena *arena)
{
    for (struct arena_block *block = arena->last; block; block = block->earlier)
        if (!block->release)
            explicit_bzero(block->contents, malloc_usable_size(block) - sizeof *block);
    arena_free(arena);
}

void *arena_alloc(struct arena *arena, size_t size)
{
    struct arena_block *block = must(calloc(1, sizeof *block + size));
    block->earlier = arena->last;
    arena->last = block;
    return block->contents;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    return memcpy(arena_alloc(arena, size), bytes, size);
}

const char *arena_text(struct arena *arena, const char *text)
{
    return text && *text ? arena_copy(arena, text, strlen(text) + 1) : text ? "" : NULL;
}

const char *arena_adopt(struct arena *arena, char *text)
{
    const char *kept = arena_text(arena, text);
    free(text);
    return kept;
}

const char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = text_vformat(format, args);
    va_end(args);
    return arena_adopt(arena, text);
}

void arena_defer(struct arena *arena, void (*release)(void *thing), void *thing)
{
    arena_copy(arena, &thing, sizeof thing);
    arena->last->release = release;
}
