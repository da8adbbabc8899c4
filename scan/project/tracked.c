#include "scan/project/tracked.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { STAT_SIZE = 40, HAS_MORE_FLAGS = 0x4000, MORE_DIGITS = 0x80, WORD_BITS = 64 };

struct bytes {
    const unsigned char *at;
    size_t left;
    bool is_damaged;
};

static struct bytes take(struct bytes *from, size_t size)
{
    from->is_damaged |= size > from->left;
    struct bytes part = {from->at, from->is_damaged ? 0 : size, false};
    from->at += part.left;
    from->left -= part.left;
    return part;
}

static uint64_t take_number(struct bytes *from, size_t size)
{
    uint64_t number = 0;
    for (struct bytes digits = take(from, size); digits.left; digits.left--)
        number = number << 8 | *digits.at++;
    return number;
}

/* From version 4, a name says how much of the end of the one before it drops. */
static const char *take_entry(struct arena *arena, struct bytes *from, uint64_t version,
                              size_t hash_size, const char *before)
{
    size_t start = from->left, dropped = strlen(before);
    take(from, STAT_SIZE + hash_size);
    if (take_number(from, 2) & HAS_MORE_FLAGS)
        take(from, 2);
    if (version == 4) {
        uint64_t digit = take_number(from, 1);
        for (dropped = digit % MORE_DIGITS; digit >= MORE_DIGITS;
             dropped = (dropped + 1) * MORE_DIGITS + digit % MORE_DIGITS)
            digit = take_number(from, 1);
    }
    from->is_damaged |= dropped > strlen(before);
    struct bytes rest = take(from, strnlen((const char *)from->at, from->left) + 1);
    if (version < 4)
        take(from, (8 - (start - from->left) % 8) % 8);
    return from->is_damaged ? ""
                            : arena_format(arena, "%.*s%s", (int)(strlen(before) - dropped), before,
                                           (const char *)rest.at);
}

/* The bitmap is EWAH: each marker has a run of equal words, and says how many literal ones follow.
 */
static void drop_deleted(struct bytes *bitmap, struct texts names)
{
    size_t at = 0;
    take(bitmap, 4);
    for (uint64_t words = take_number(bitmap, 4); words-- && !bitmap->is_damaged;) {
        uint64_t marker = take_number(bitmap, 8);
        for (uint64_t run = (marker >> 1 & UINT32_MAX) * WORD_BITS; run-- && at < names.count; at++)
            names.items[at] = marker & 1 ? "" : names.items[at];
        for (uint64_t literals = marker >> 33; literals-- && words; words--) {
            uint64_t word = take_number(bitmap, 8);
            for (int bit = 0; bit < WORD_BITS && at < names.count && !bitmap->is_damaged;
                 bit++, at++)
                names.items[at] = word >> bit & 1 ? "" : names.items[at];
            words = bitmap->is_damaged ? 1 : words;
        }
    }
}

static int read_index(struct arena *arena, const char *folder, const char *name, size_t hash_size,
                      struct texts *names, struct error *err)
{
    AUTO_BUFFER struct buffer file = {.limit = 1024 * MIB};
    if (file_read(arena_format(arena, "%s/%s", folder, name), &file, err) < 0)
        return -1;
    struct bytes from = {(const unsigned char *)buffer_text(&file), file.size,
                         !text_starts(buffer_text(&file), "DIRC")};
    uint64_t version = take_number(&from, 8) & UINT32_MAX;
    const char *last = "";
    from.is_damaged |= version < 2 || version > 4;
    for (uint64_t count = take_number(&from, 4); count-- && !from.is_damaged;)
        APPEND(arena, *names, last = take_entry(arena, &from, version, hash_size, last));
    while (from.left > hash_size && !from.is_damaged) {
        bool is_link =
            text_starts((const char *)take(&from, 4).at, "link") && text_equal(name, "index");
        struct bytes extension = take(&from, take_number(&from, 4));
        struct bytes hash = take(&extension, hash_size);
        const char *shared = arena_adopt(arena, hex_encode(hash.at, is_link ? hash.left : 0));
        struct texts more = {0};
        if (!shared[strspn(shared, "0")])
            continue;
        if (read_index(arena, folder, arena_format(arena, "sharedindex.%s", shared), hash_size,
                       &more, err) < 0)
            return -1;
        drop_deleted(&extension, more);
        FOR_EACH (kept, more)
            APPEND(arena, *names, kept);
    }
    return from.is_damaged ? fail_input(err, "its %s is damaged", name) : 0;
}

static int by_name(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

int tracked_read(struct arena *arena, const char *folder, size_t hash_size, struct texts *names,
                 struct error *err)
{
    if (is_file(arena_format(arena, "%s/index", folder)) &&
        read_index(arena, folder, "index", hash_size, names, err) < 0)
        return -1;
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_name);
    return 0;
}

static int by_start(const void *folder, const void *name)
{
    return strncmp(*(const char *const *)folder, *(const char *const *)name,
                   strlen(*(const char *const *)folder));
}

bool tracked_has(struct texts names, const char *name)
{
    return names.count && bsearch(&name, names.items, names.count, sizeof *names.items,
                                  text_ends(name, "/") ? by_start : by_name);
}
