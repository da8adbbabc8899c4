#include "common/support/mask.h"

#include "common/support/crypto.h"
#include "common/support/positions.h"
#include "common/support/text.h"

#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKET_BITS = 16 };

struct spelling {
    const char *text;
    size_t length;
    bool is_hex;
    const struct spelling *next;
};

/* Spellings by their first bytes. */
struct mask {
    const struct spelling *buckets[1 << BUCKET_BITS];
};

struct texts mask_pieces(struct arena *arena, struct texts secrets)
{
    struct texts pieces = {0};
    FOR_EACH (secret, secrets) {
        size_t length = strlen(secret);
        for (size_t at = 0; length >= MASK_SHORTEST && (!at || at + MASK_PIECE <= length); at++)
            APPEND(arena, pieces, arena_format(arena, "%.*s", MASK_PIECE, secret + at));
    }
    return distinct_texts(arena, pieces);
}

static size_t bucket_of(const char *bytes)
{
    uint64_t start = 0;
    memcpy(&start, bytes, MASK_SHORTEST);
    return (size_t)((start * 0x9e3779b97f4a7c15U) >> (64 - BUCKET_BITS));
}

static void add_spelling(struct arena *arena, struct mask *mask, const char *text, size_t length,
                         bool is_hex)
{
    const struct spelling **bucket = &mask->buckets[bucket_of(text)];
    *bucket = ARENA_NEW(
        arena, (struct spelling){arena_copy(arena, text, length), length, is_hex, *bucket});
}

/* Base64 spells a text in three ways, and its digits at either end depend on the bytes around. */
static void add_base64(struct arena *arena, struct mask *mask, const char *piece)
{
    static const size_t shared_digits[] = {0, 2, 3};
    for (size_t offset = 0; offset < COUNT(shared_digits); offset++) {
        AUTO_FREE char *shifted = text_format("%*s%s", (int)offset, "", piece);
        AUTO_FREE char *encoded = base64_encode(shifted, strlen(shifted));
        add_spelling(arena, mask, encoded + shared_digits[offset],
                     strlen(shifted) * 8 / 6 - shared_digits[offset], false);
    }
}

const struct mask *mask_new(struct arena *arena, struct texts pieces)
{
    struct mask *mask = arena_alloc(arena, sizeof *mask);
    FOR_EACH (piece, pieces) {
        size_t length = strlen(piece);
        AUTO_FREE char *hex = hex_encode(piece, length);
        json_auto_t *string = json_string(piece);
        AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);
        add_spelling(arena, mask, piece, length, false);
        add_spelling(arena, mask, hex, 2 * length, true);
        add_base64(arena, mask, piece);
        if (quoted && strlen(quoted) > length + 2)
            add_spelling(arena, mask, quoted + 1, strlen(quoted) - 2, false);
    }
    return mask;
}

bool mask_apply(const struct mask *mask, char *bytes, size_t size)
{
    bool is_found = false;
    if (size < MASK_SHORTEST)
        return false;
    /* Pieces overlap, so they are looked for in a copy. */
    AUTO_FREE char *original = memcpy(must(malloc(size)), bytes, size);
    for (size_t at = 0; at + MASK_SHORTEST <= size; at++) {
        for (const struct spelling *spelling = mask->buckets[bucket_of(original + at)]; spelling;
             spelling = spelling->next) {
            if (spelling->length > size - at ||
                memcmp(original + at, spelling->text, spelling->length) != 0)
                continue;
            is_found = true;
            for (size_t i = 0; i < spelling->length; i++)
                bytes[at + i] = (char)(spelling->is_hex ? "78"[i % 2] : 'x');
        }
    }
    return is_found;
}
