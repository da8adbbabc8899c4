/* Arrays that grow in an arena. Their items are strings, enums or pointers, so none ever moves. */
#pragma once

#include "common/support/arena.h"

#include <stdbool.h>

/* clang-format off */
#define ARRAY(type) struct { type *items; size_t count; }
/* clang-format on */

/* Loops over an array, declaring `item` and its position `item_at`. */
#define FOR_EACH(item, array)                                                                      \
    for (size_t item##_at = 0, item##_open = 1; item##_open && item##_at < (array).count;          \
         item##_at++, item##_open = !item##_open)                                                  \
        for (__attribute__((unused)) __auto_type item = (array).items[item##_at]; item##_open;     \
             item##_open = 0)

/* Of two copies of an array, only one may be appended to. */
#define APPEND(arena, array, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(array).items) appended = (__VA_ARGS__);                                       \
        (array).items =                                                                            \
            array_grow(arena, (array).items, (array).count, sizeof(__typeof__(appended)));         \
        (array).items[(array).count++] = appended;                                                 \
    } while (0)

/* The position of an enum or a pointer; the array's count if it is not there. */
#define POSITION(array, wanted)                                                                    \
    __extension__({                                                                                \
        size_t position = 0;                                                                       \
        while (position < (array).count && (array).items[position] != (wanted))                    \
            position++;                                                                            \
        position;                                                                                  \
    })
#define CONTAINS(array, wanted) (POSITION(array, wanted) < (array).count)

/* The first item of an array of pointers whose string `member` is this, or null. */
#define FIND(array, member, text)                                                                  \
    ((__typeof__(*(array).items))array_find((array).items, (array).count,                          \
                                            offsetof(__typeof__(**(array).items), member), text))

/* The first item of an array of pointers or strings, or null. */
#define FIRST(array) ((array).count ? (array).items[0] : NULL)

/* For the macros above. */
void *array_grow(struct arena *arena, void *items, size_t count, size_t size);
void *array_find(const void *items, size_t count, size_t offset, const char *text);

struct texts {
    const char **items;
    size_t count;
};

bool texts_have(struct texts texts, const char *text);
/* Appends the string itself, not a copy, unless an equal one is there. */
void texts_add(struct arena *arena, struct texts *texts, const char *text);
/* A copy of the array and its strings; null for null. */
struct texts *texts_copy(struct arena *arena, const struct texts *texts);
const char *texts_join(struct arena *arena, struct texts texts, const char *separator);
/* The parts between single separators. */
struct texts texts_split(struct arena *arena, const char *text, const char *separator);

struct pair {
    const char *name, *text;
};

struct pairs {
    struct pair **items;
    size_t count;
};

/* Null if there is no such name. */
const char *pairs_find(struct pairs pairs, const char *name);
void pairs_set(struct arena *arena, struct pairs *pairs, const char *name, const char *text);
