#include "tests/mutation/mutation.h"

#include "common/support/crypto.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

static const char oddities[] =
    "[null, true, false, 0, 1, -1, 2147483648, 9223372036854775807, -9223372036854775808, 1e300,"
    " [], {}, [[]], [{}], [null], \"\", \"..\", \"../../x\", \"/etc/passwd\", \"%n%s\", \"{cmd}\","
    " \"\\u001b[2J\\n::error::x\", \"##[error]x\", \"]]><b>\", \"\\u202e\\u00e9\\ud83d\\ude42\"]";

static size_t below(struct mutation *mutation, size_t bound)
{
    return (size_t)rand_r(&mutation->seed) % bound;
}

/* One of a tree's values, each as likely as any other. */
struct place {
    json_t *parent, *value;
    const char *key; /* null in an array */
    size_t index, seen;
};

static void sample(json_t *parent, struct mutation *mutation, struct place *place)
{
    EACH (item, parent) {
        if (below(mutation, ++place->seen) == 0)
            *place = (struct place){parent, item, NULL, item_at, place->seen};
        sample(item, mutation, place);
    }
    EACH_MEMBER (key, member, parent) {
        if (below(mutation, ++place->seen) == 0)
            *place = (struct place){parent, member, key, 0, place->seen};
        sample(member, mutation, place);
    }
}

static void change(struct buffer *bytes, struct mutation *mutation)
{
    size_t room = bytes->size + 64;
    AUTO_FREE unsigned char *copy = must(malloc(room));
    memcpy(copy, buffer_text(bytes), bytes->size);
    size_t size = mutation->change_bytes(copy, bytes->size, room);
    buffer_free(bytes);
    buffer_append(bytes, copy, size);
}

/* Changes the data of one frame, and mends its length. False if the line picked is no frame. */
static bool change_frame(struct buffer *stream, struct mutation *mutation)
{
    const char *text = buffer_text(stream);
    const char *end = strchr(text + below(mutation, strlen(text) + 1), '\n');
    const char *last = end ? memrchr(text, ' ', (size_t)(end - text)) : NULL;
    const char *length = last ? memrchr(text, ' ', (size_t)(last - text)) : NULL;
    AUTO_BUFFER struct buffer data = {.limit = MIB};
    if (!length || !base64_decode(last + 1, (size_t)(end - last - 1), &data))
        return false;
    change(&data, mutation);
    AUTO_FREE char *encoded = base64_encode(buffer_text(&data), data.size);
    AUTO_FREE char *changed =
        text_format("%.*s %zu %s%s", (int)(length - text), text, data.size, encoded, end);
    buffer_free(stream);
    buffer_append(stream, changed, strlen(changed));
    return true;
}

static json_t *edited(const struct place *place, struct mutation *mutation)
{
    AUTO_BUFFER struct buffer bytes = {.limit = MIB};
    const char *text = text_of(place->value);
    if (json_is_integer(place->value))
        return json_integer(json_integer_value(place->value) ^ (1LL << below(mutation, 4)));
    if (text_equal(place->key, "data") && base64_decode(text, strlen(text), &bytes)) {
        if (!below(mutation, 4) || !change_frame(&bytes, mutation))
            change(&bytes, mutation);
        return make_bytes(buffer_text(&bytes), bytes.size);
    }
    buffer_append(&bytes, text, strlen(text));
    change(&bytes, mutation);
    return make_text(buffer_text(&bytes));
}

static json_t *oddity(struct mutation *mutation)
{
    json_auto_t *all = must(json_loads(oddities, 0, NULL));
    return json_incref(json_array_get(all, below(mutation, json_array_size(all))));
}

void mutate_json(json_t *root, struct mutation *mutation)
{
    enum { REMOVE, ADD, BORROW, ODDITY, EDIT, WAYS = EDIT + 3 };
    struct place place = {0};
    struct place other = {0};
    size_t way = below(mutation, WAYS);
    sample(root, mutation, &place);
    sample(root, mutation, &other);
    if (!place.value)
        return;
    AUTO_FREE char *key =
        place.key ? text_copy(way == ADD && other.key ? other.key : place.key) : NULL;
    json_t *value = way == REMOVE   ? NULL
                    : way == ODDITY ? oddity(mutation)
                    : way >= EDIT   ? edited(&place, mutation)
                                  : json_deep_copy(way == ADD && !key ? place.value : other.value);
    if (key && value)
        set_member(place.parent, key, value);
    else if (key)
        json_object_del(place.parent, key);
    else if (value)
        (way == ADD ? json_array_insert_new : json_array_set_new)(place.parent, place.index, value);
    else
        json_array_remove(place.parent, place.index);
}
