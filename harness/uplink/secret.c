/* The secret with which a runtime signs in. */
#include "harness/uplink/uplink.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/trees/tree.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Output is cut into events and frames anywhere, so every piece of this size is looked for. It is a
 * multiple of three, which base64 encodes alike wherever it stands. */
enum { PIECE = 12 };

int uplink_read_secret(struct arena *arena, struct uplink *uplink, const char *path,
                       struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = 4 * KIB};
    if (file_read_typed(path, &bytes, err) < 0) {
        blame_input(err);
        return fail_within(err, "--uplink-secret");
    }
    const char *start = buffer_text(&bytes);
    const char *end = start + bytes.size;
    start += text_starts(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    start += strspn(start, " \t\r\n");
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    uplink->secret = arena_format(arena, "%.*s", (int)(end - start), start);
    if (strlen(uplink->secret) != (size_t)(end - start) ||
        !pattern_matches("^[ -~]*$", uplink->secret))
        return fail_input(err, "--uplink-secret: %s has to be one line of ASCII, and not UTF-16",
                          path);
    if (end - start < PIECE)
        return fail_input(err,
                          "--uplink-secret: %s has fewer than %d characters, which is too few to "
                          "tell from other text in the evidence",
                          path, PIECE);
    return 0;
}

/* Pieces overlap, so they are found in `text` and overwritten in its `copy`. */
static void overwrite(struct texts pieces, const struct buffer *text, char *copy)
{
    const char *start = buffer_text(text);
    FOR_EACH (piece, pieces)
        for (const char *at = start;
             (at = memmem(at, text->size - (size_t)(at - start), piece, strlen(piece))); at++)
            memset(copy + (at - start), 'x', strlen(piece));
}

static void scrub_text(struct texts pieces, json_t *value, bool is_bytes)
{
    AUTO_BUFFER struct buffer text = {.limit = json_string_length(value)};
    AUTO_BUFFER struct buffer copy = {.limit = text.limit};
    is_bytes = is_bytes && base64_decode(text_of(value), text.limit, &text);
    if (!is_bytes)
        buffer_append(&text, text_of(value), text.limit);
    buffer_add(&copy, &text);
    overwrite(pieces, &text, copy.data);
    AUTO_FREE char *encoded = is_bytes ? base64_encode(buffer_text(&copy), copy.size) : NULL;
    json_string_set(value, encoded ? encoded : buffer_text(&copy));
}

static void scrub(struct texts pieces, json_t *value, const char *key)
{
    if (json_is_string(value))
        scrub_text(pieces, value, text_equal(key, "data") || strstr(key, "console"));
    EACH (item, value)
        scrub(pieces, item, key);
    EACH_MEMBER (name, member, value)
        scrub(pieces, member, name);
}

void uplink_scrub(const char *secret, json_t *answer)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts pieces = {0};
    for (const char *at = secret; strlen(at) >= PIECE; at++) {
        APPEND(&arena, pieces, arena_format(&arena, "%.*s", PIECE, at));
        APPEND(&arena, pieces, arena_adopt(&arena, base64_encode(at, PIECE)));
    }
    scrub(pieces, answer, "");
}
