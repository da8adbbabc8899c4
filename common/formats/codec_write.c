#include "common/formats/codec.h"

#include "common/support/json.h"
#include "common/support/text.h"

/* Each returns a new reference, or null for a value that is absent. */

static json_t *write_maybe_number(const struct maybe_number *number, bool in_tenths)
{
    if (!number->known)
        return NULL;
    return in_tenths ? json_real((double)number->value / 10) : json_integer(number->value);
}

static json_t *write_value(const struct field *field, const void *in)
{
    const struct buffer *bytes = in;
    const void *const *pointer = in;
    switch (field->kind) {
    case VALUE_TEXT:
    case VALUE_WORD:
        return *pointer ? make_text(*pointer) : field->presence == NULLABLE ? NULL : make_text("");
    case VALUE_NUMBER:
        return json_integer(*(const long long *)in);
    case VALUE_FLAG:
        return json_boolean(*(const bool *)in);
    case VALUE_MAYBE:
        return *(const enum maybe *)in ? json_boolean(*(const enum maybe *)in == MAYBE_YES) : NULL;
    case VALUE_MAYBE_NUMBER:
    case VALUE_TENTHS:
        return write_maybe_number(in, field->kind == VALUE_TENTHS);
    case VALUE_BYTES:
        return make_bytes(buffer_text(bytes), bytes->size);
    case VALUE_ENUM:
        return make_text(((const char *const *)field->detail)[*(const int *)in]);
    case VALUE_STRUCT:
        return codec_write(field->detail, in);
    case VALUE_POINTER:
        return *pointer ? codec_write(field->detail, *pointer) : NULL;
    case VALUE_REFERENCE:
        return *pointer ? make_text(*(const char *const *)*pointer) : NULL;
    default:
        return json_deep_copy(*pointer);
    }
}

static json_t *write_shaped(const struct field *field, const void *in)
{
    const struct any_array *array = in;
    if (field->shape == SHAPE_ONE || field->shape == SHAPE_INLINE)
        return write_value(field, in);
    if (field->shape == SHAPE_ONE_OR_LIST && array->count == 1)
        return write_value(field, array->items);
    json_t *all = field->shape == SHAPE_MAP ? json_object() : json_array();
    for (size_t i = 0; i < array->count; i++) {
        const void *item = array->items + i * codec_item_size(field);
        if (field->shape == SHAPE_MAP)
            set_member(all, **(const char **const *)item, write_value(field, item));
        else
            push(all, write_value(field, item));
    }
    return all;
}

/* Whether it would read the same if it were left out. */
static bool is_empty(const struct field *field, const json_t *value, const void *in)
{
    if (field->shape != SHAPE_ONE)
        return !((const struct any_array *)in)->count;
    switch (field->kind) {
    case VALUE_TEXT:
    case VALUE_WORD:
    case VALUE_BYTES:
        return !*text_of(value) && field->presence != NULLABLE;
    case VALUE_NUMBER:
    case VALUE_FLAG:
        return !json_is_true(value) && !json_integer_value(value);
    case VALUE_ENUM:
        return !*(const int *)in;
    default:
        return false;
    }
}

static void write_field(json_t *object, const struct field *field, const void *in)
{
    json_auto_t *value = write_shaped(field, in);
    bool always = field->presence == REQUIRED || field->presence == DEFAULTED;
    if (field->shape == SHAPE_INLINE)
        json_object_update(object, value);
    else if (value && (always || !is_empty(field, value, in)))
        json_object_set(object, field->key, value);
    else if (field->presence == OR_NULL)
        set_member(object, field->key, json_null());
}

json_t *codec_write(const struct format *format, const void *in)
{
    const char *bytes = in;
    if (format->stored_at)
        return json_deep_copy(*(const json_t *const *)(bytes + format->stored_at));
    if (format->style == AS_FIRST_FIELD)
        return write_shaped(format->fields, bytes + format->fields->offset);
    json_auto_t *object = json_object();
    for (const struct field *field = format->fields; field->key; field++)
        write_field(object, field, bytes + field->offset);
    if (codec_variant(format, in))
        json_object_update_new(object, codec_write(codec_variant(format, in), in));
    bool is_bare = format->style == AS_EITHER && json_object_size(object) == 1;
    return json_incref(is_bare ? get_member(object, format->fields->key) : object);
}

bool codec_equal(const struct format *format, const void *one, const void *other)
{
    json_auto_t *first = codec_write(format, one);
    json_auto_t *second = codec_write(format, other);
    return json_equal(first, second);
}

char *codec_line(const struct format *format, const void *in)
{
    json_auto_t *value = codec_write(format, in);
    char *line = must(json_dumps(value, JSON_COMPACT));
    text_append(&line, "\n");
    return line;
}

int codec_send(int fd, const struct format *format, const void *in)
{
    json_auto_t *value = codec_write(format, in);
    return json_send(fd, value);
}

const char *codec_digest(struct arena *arena, const struct format *format, const void *in)
{
    json_auto_t *value = codec_write(format, in);
    return arena_adopt(arena, digest_of(value));
}
