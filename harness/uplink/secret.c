/* The secret with which a runtime signs in. */
#include "harness/uplink/uplink.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/mask.h"
#include "common/support/text.h"
#include "common/trees/tree.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
    if (end - start < MASK_PIECE)
        return fail_input(err,
                          "--uplink-secret: %s has fewer than %d characters, which is too few to "
                          "tell from other text in the evidence",
                          path, MASK_PIECE);
    return 0;
}

static void scrub_text(const struct mask *mask, json_t *value, bool is_bytes)
{
    AUTO_BUFFER struct buffer text = {.limit = json_string_length(value)};
    is_bytes = is_bytes && base64_decode(text_of(value), text.limit, &text);
    if (!is_bytes)
        buffer_append(&text, text_of(value), text.limit);
    mask_apply(mask, text.data, text.size);
    AUTO_FREE char *encoded = is_bytes ? base64_encode(buffer_text(&text), text.size) : NULL;
    json_string_set(value, encoded ? encoded : buffer_text(&text));
}

static void scrub(const struct mask *mask, json_t *value, const char *key)
{
    if (json_is_string(value))
        scrub_text(mask, value, text_equal(key, "data") || strstr(key, "console"));
    EACH (item, value)
        scrub(mask, item, key);
    EACH_MEMBER (name, member, value)
        scrub(mask, member, name);
}

void uplink_scrub(const char *secret, json_t *answer)
{
    AUTO_ARENA struct arena arena = {0};
    scrub(mask_new(&arena, mask_pieces(&arena, (struct texts){&secret, 1})), answer, "");
}
