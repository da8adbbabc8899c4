#include "common/formats/codec.h"

#include "common/support/crypto.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <stdint.h>

#define STRUCT struct pair
const struct format pair_format = {FIELDS(ONE(text, REQUIRED, VALUE_WORD, NULL)),
                                   .style = AS_FIRST_FIELD};

struct reading {
    struct arena *arena;
    bool is_apart;
    json_t *named; /* a format's address -> a name -> the address of the struct that was read */
    struct error *err;
};

const struct verbatim *verbatim_in(struct arena *arena, json_t *value)
{
    return (const struct verbatim *)arena_keep(arena, value);
}

json_t *verbatim_value(const struct verbatim *verbatim)
{
    return (json_t *)verbatim;
}

size_t codec_item_size(const struct field *field)
{
    return field->kind == VALUE_ENUM ? sizeof(int) : sizeof(void *);
}

const struct format *codec_variant(const struct format *format, const void *value)
{
    const int *tag = (const void *)((const char *)value + format->fields->offset);
    return format->variants && format->variants[*tag].fields ? &format->variants[*tag] : NULL;
}

static json_t *names_of(const struct reading *reading, const struct format *format)
{
    char address[32];
    snprintf(address, sizeof address, "%p", (const void *)format);
    return get_or_add(reading->named, address, json_object);
}

static int expected(const struct reading *reading, const char *what)
{
    return fail_input(reading->err, "expected %s", what);
}

static int read_struct(const struct reading *reading, const struct format *format,
                       const json_t *value, char *out);

static int read_text(const struct reading *reading, bool any_word, const json_t *value,
                     const char **out)
{
    if (json_is_string(value))
        *out = arena_text(reading->arena, text_of(value));
    else if (any_word && (json_is_integer(value) || json_is_boolean(value)))
        *out = arena_adopt(reading->arena, must(json_dumps(value, JSON_ENCODE_ANY)));
    else
        return expected(reading, "a text");
    return 0;
}

static int read_bytes(const struct reading *reading, const json_t *value, struct buffer *out)
{
    AUTO_BUFFER struct buffer bytes = {.limit = json_string_length(value)};
    if (!json_is_string(value) || !base64_decode(text_of(value), json_string_length(value), &bytes))
        return expected(reading, "base64");
    *out = buffer_in(reading->arena, &bytes);
    return 0;
}

static int read_name(const struct reading *reading, const struct field *field, const json_t *value,
                     void *out)
{
    int position =
        field->kind == VALUE_ENUM ? name_position(field->detail, json_string_value(value)) : -1;
    const json_t *address = field->kind == VALUE_ENUM
                                ? NULL
                                : get_member(names_of(reading, field->detail), text_of(value));
    if (position >= 0 && *text_of(value))
        *(int *)out = position;
    else if (address)
        *(void **)out = (void *)(intptr_t)json_integer_value(address);
    else
        return fail_input(reading->err, "\"%.100s\" is not known here", text_of(value));
    return 0;
}

static int read_number(const struct reading *reading, enum value_kind kind, const json_t *value,
                       void *out)
{
    if (!(kind == VALUE_TENTHS ? json_is_number(value) : json_is_integer(value)))
        return expected(reading, "a number");
    /* Held within 2^53 of zero, so that sums and differences of hostile numbers cannot overflow. */
    const double most = 0x1p53;
    double scaled =
        kind == VALUE_TENTHS ? json_number_value(value) * 10 + 0.5 : json_number_value(value);
    long long number = (long long)(scaled > most ? most : scaled < -most ? -most : scaled);
    if (kind == VALUE_NUMBER)
        *(long long *)out = number;
    else
        *(struct maybe_number *)out = (struct maybe_number){true, number};
    return 0;
}

static int read_value(const struct reading *reading, const struct field *field, const json_t *value,
                      void *out)
{
    const struct format *format = field->detail;
    switch (field->kind) {
    case VALUE_TEXT:
    case VALUE_WORD:
        return read_text(reading, field->kind == VALUE_WORD, value, out);
    case VALUE_NUMBER:
    case VALUE_MAYBE_NUMBER:
    case VALUE_TENTHS:
        return read_number(reading, field->kind, value, out);
    case VALUE_FLAG:
        *(bool *)out = json_is_true(value);
        return json_is_boolean(value) ? 0 : expected(reading, "true or false");
    case VALUE_MAYBE:
        *(enum maybe *)out = maybe_of(json_is_true(value));
        return json_is_boolean(value) ? 0 : expected(reading, "true or false");
    case VALUE_BYTES:
        return read_bytes(reading, value, out);
    case VALUE_ENUM:
    case VALUE_REFERENCE:
        return read_name(reading, field, value, out);
    case VALUE_STRUCT:
        return read_struct(reading, format, value, out);
    case VALUE_POINTER:
        *(void **)out = arena_alloc(reading->arena, format->size);
        return read_struct(reading, format, value, *(void **)out);
    default:
        *(json_t **)out = arena_keep(reading->arena, json_incref((json_t *)value));
        return 0;
    }
}

static int read_item(const struct reading *reading, const struct field *field, const json_t *value,
                     struct any_array *array)
{
    size_t size = codec_item_size(field);
    array->items = array_grow(reading->arena, array->items, array->count, size);
    return read_value(reading, field, value, array->items + size * array->count++);
}

/* Later references are to this map's items, and to no earlier one's. */
static int read_map(const struct reading *reading, const struct field *field, const json_t *value,
                    struct any_array *array)
{
    json_t *names = names_of(reading, field->detail);
    if (!json_is_object(value))
        return expected(reading, "an object");
    json_object_clear(names);
    EACH_MEMBER (key, member, value) {
        if (read_item(reading, field, member, array) < 0)
            return fail_within(reading->err, "%.200s", key);
        const char **name = ((void **)array->items)[array->count - 1];
        if (*name && **name && !text_equal(*name, key))
            return fail_input(reading->err, "%.200s: it calls itself \"%.200s\"", key, *name);
        *name = *name && **name ? *name : arena_text(reading->arena, key);
        set_member(names, key, json_integer((intptr_t)name));
    }
    return 0;
}

static int read_shaped(const struct reading *reading, const struct field *field,
                       const json_t *value, void *out)
{
    if (field->shape == SHAPE_MAP)
        return read_map(reading, field, value, out);
    if (field->shape == SHAPE_ONE || field->shape == SHAPE_INLINE)
        return read_value(reading, field, value, out);
    if (!json_is_array(value))
        return field->shape == SHAPE_LIST ? expected(reading, "a list")
                                          : read_item(reading, field, value, out);
    EACH (item, value)
        if ((field->shape == SHAPE_LIST ? read_item(reading, field, item, out)
                                        : read_shaped(reading, field, item, out)) < 0)
            return fail_within(reading->err, "item %zu", item_at + 1);
    return 0;
}

static void read_absent(const struct field *field, char *out)
{
    const struct format *format = field->detail;
    if (field->shape == SHAPE_ONE && (field->kind == VALUE_TEXT || field->kind == VALUE_WORD))
        *(const char **)out = field->presence == NULLABLE ? NULL : "";
    if (field->kind == VALUE_STRUCT)
        for (const struct field *inner = format->fields; inner->key; inner++)
            read_absent(inner, out + inner->offset);
}

static int read_field(const struct reading *reading, const struct field *field, const json_t *value,
                      char *out)
{
    bool required = field->presence == REQUIRED;
    if (reading->is_apart && field->kind == VALUE_REFERENCE)
        return 0;
    if (!value || (json_is_null(value) && !required)) {
        read_absent(field, out + field->offset);
        return required ? fail_input(reading->err, "it is missing") : 0;
    }
    if (read_shaped(reading, field, value, out + field->offset) == 0)
        return 0;
    read_absent(field, out + field->offset);
    return field->presence == LOOSE ? 0 : -1;
}

static int read_struct(const struct reading *reading, const struct format *format,
                       const json_t *value, char *out)
{
    bool is_bare =
        format->style == AS_FIRST_FIELD || (format->style == AS_EITHER && !json_is_object(value));
    if (!is_bare && !json_is_object(value))
        return expected(reading, "an object");
    if (format->stored_at)
        *(json_t **)(out + format->stored_at) =
            arena_keep(reading->arena, json_incref((json_t *)value));
    for (const struct field *field = format->fields; field->key; field++) {
        bool is_whole = field->shape == SHAPE_INLINE || (is_bare && field == format->fields);
        if (read_field(reading, field, is_whole ? value : get_member(value, field->key), out) < 0)
            return is_whole ? -1 : fail_within(reading->err, "%s", field->key);
    }
    if (format->derive)
        format->derive(out);
    const struct format *variant = codec_variant(format, out);
    return variant ? read_struct(reading, variant, value, out) : 0;
}

int codec_read_apart(struct arena *arena, const struct format *format, const json_t *value,
                     void *out, struct error *err)
{
    json_auto_t *named = json_object();
    return read_struct(&(struct reading){arena, true, named, err}, format, value, out);
}

int codec_read(struct arena *arena, const struct format *format, const json_t *value, void *out,
               struct error *err)
{
    json_auto_t *named = json_object();
    return read_struct(&(struct reading){arena, false, named, err}, format, value, out);
}

void *codec_new(struct arena *arena, const struct format *format, const json_t *value,
                struct error *err)
{
    void *out = arena_alloc(arena, format->size);
    return codec_read(arena, format, value, out, err) < 0 ? NULL : out;
}

void *codec_parse(struct arena *arena, const struct format *format, const char *line,
                  struct error *err)
{
    json_auto_t *value = json_loads(line, 0, NULL);
    return codec_new(arena, format, value, err);
}
