#include "common/support/array.h"

#include "common/support/text.h"

#include <string.h>

/* An array is full whenever its count is a power of two. */
void *array_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    void *larger = arena_alloc(arena, (count ? 2 * count : 1) * size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void *array_find(const void *items, size_t count, size_t offset, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        char *item = ((char *const *)items)[i];
        if (text_equal(*(const char **)(item + offset), text))
            return item;
    }
    return NULL;
}

bool texts_have(struct texts texts, const char *text)
{
    FOR_EACH (item, texts)
        if (text_equal(item, text))
            return true;
    return false;
}

void texts_add(struct arena *arena, struct texts *texts, const char *text)
{
    if (!texts_have(*texts, text))
        APPEND(arena, *texts, text);
}

const char *texts_join(struct arena *arena, struct texts texts, const char *separator)
{
    char *joined = text_copy("");
    FOR_EACH (item, texts)
        text_append(&joined, "%s%s", item_at ? separator : "", item);
    return arena_adopt(arena, joined);
}

struct texts texts_split(struct arena *arena, const char *text, const char *separator)
{
    struct texts parts = {0};
    char *rest = *text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
    for (const char *part; (part = strsep(&rest, separator));)
        APPEND(arena, parts, part);
    return parts;
}

const char *pairs_find(struct pairs pairs, const char *name)
{
    const struct pair *pair = FIND(pairs, name, name);
    return pair ? pair->text : NULL;
}

void pairs_set(struct arena *arena, struct pairs *pairs, const char *name, const char *text)
{
    struct pair *pair = FIND(*pairs, name, name);
    if (pair)
        pair->text = text;
    else
        APPEND(arena, *pairs, ARENA_NEW(arena, (struct pair){name, text}));
}

struct texts *texts_copy(struct arena *arena, const struct texts *texts)
{
    if (!texts)
        return NULL;
    struct texts *copy = arena_alloc(arena, sizeof *copy);
    FOR_EACH (text, *texts)
        APPEND(arena, *copy, arena_text(arena, text));
    return copy;
}
