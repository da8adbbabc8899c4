/* Reads JSON into structs and writes it back, driven by one table for each struct. This is the
 * edge: past it, a key is a member that the compiler knows. */
#pragma once

#include "common/model/vocabulary.h"
#include "common/support/buffer.h"

#include <jansson.h>

/* What one value is. */
enum value_kind {
    VALUE_TEXT,
    VALUE_WORD, /* a text that may also be given as a number or a truth value */
    VALUE_NUMBER,
    VALUE_FLAG,
    VALUE_MAYBE,
    VALUE_MAYBE_NUMBER,
    VALUE_TENTHS, /* a maybe_number that is written divided by ten */
    VALUE_BYTES,  /* in base64 */
    VALUE_ENUM,
    VALUE_STRUCT,
    VALUE_POINTER,
    VALUE_REFERENCE, /* a pointer to an item of an earlier map, written as its name */
    VALUE_VERBATIM,
};

enum shape {
    SHAPE_ONE,
    SHAPE_LIST,
    SHAPE_ONE_OR_LIST, /* in which a list within the list adds its items */
    SHAPE_MAP,         /* an object of structs, whose first member is their name */
    SHAPE_INLINE,      /* a struct whose fields stand among those of its holder */
};

enum presence {
    REQUIRED,
    OPTIONAL,  /* left out when it is empty or zero; an absent text reads as empty */
    DEFAULTED, /* the same, but always written */
    NULLABLE,  /* a text that is null when it is absent */
    OR_NULL,   /* written as null when it is empty */
    LOOSE,     /* optional, and absent if it has another type */
};

struct field {
    const char *key;
    size_t offset;
    enum value_kind kind;
    enum shape shape;
    enum presence presence;
    const void *detail; /* an enum's names, or a struct's format */
};

struct format {
    size_t size;
    const struct field *fields; /* ends with a null key */
    enum {
        AS_OBJECT,
        AS_FIRST_FIELD, /* the struct is its first field's value alone */
        AS_EITHER,      /* so is one of which only that field is given */
    } style;
    size_t stored_at; /* if not 0: where it keeps what it was read from, to be written as that */
    void (*derive)(void *out); /* may be null: sets the members that follow from those just read */
    /* If the first field is the tag of a union: for each of its values, the fields that follow. */
    const struct format *variants;
};

/* These describe a member of the struct that STRUCT is defined as. Its name is its key, but for the
 * last two. FIELD tells the kind of value from the member's type. */
/* clang-format off */
#define KIND_OF(member) _Generic(((STRUCT *)0)->member, \
    const char *: VALUE_TEXT, long long: VALUE_NUMBER, bool: VALUE_FLAG, enum maybe: VALUE_MAYBE, \
    struct maybe_number: VALUE_MAYBE_NUMBER, struct buffer: VALUE_BYTES, \
    const struct verbatim *: VALUE_VERBATIM)
#define FIELD(member, presence) FIELD_AS(#member, member, presence)
#define ENUM(member, presence, names) FIELD_OF(#member, member, VALUE_ENUM, SHAPE_ONE, presence, names)
#define ONE(member, presence, kind, detail) FIELD_OF(#member, member, kind, SHAPE_ONE, presence, detail)
#define LIST(member, presence, kind, detail) FIELD_OF(#member, member, kind, SHAPE_LIST, presence, detail)
#define MAP(member, presence, format) FIELD_OF(#member, member, VALUE_POINTER, SHAPE_MAP, presence, format)
#define INLINE(member, format) FIELD_OF("", member, VALUE_STRUCT, SHAPE_INLINE, REQUIRED, format)
#define FIELD_AS(key, member, presence) FIELD_OF(key, member, KIND_OF(member), SHAPE_ONE, presence, NULL)
#define FIELD_OF(key, member, kind, shape, presence, detail) \
    {key, offsetof(STRUCT, member), kind, shape, presence, detail}
#define FIELDS(...) .size = sizeof(STRUCT), .fields = (const struct field[]){__VA_ARGS__, {0}}
/* clang-format on */

extern const struct format pair_format;

/* Fills the zeroed `out`, with all that it points to in `arena`. A required field that is missing
 * or of the wrong type is an input error that names its place. */
int codec_read(struct arena *arena, const struct format *format, const json_t *value, void *out,
               struct error *err);
/* The same for a value that stands apart from what it refers to. Its references stay as they are.
 */
int codec_read_apart(struct arena *arena, const struct format *format, const json_t *value,
                     void *out, struct error *err);
/* The same into a new struct, or null. */
void *codec_new(struct arena *arena, const struct format *format, const json_t *value,
                struct error *err);

/* A new reference. */
json_t *codec_write(const struct format *format, const void *in);
/* Whether two structs would be written alike. */
bool codec_equal(const struct format *format, const void *one, const void *other);

/* For a pipe or a socket: one line, for the caller to free; sending that, with errno set on
 * failure; and reading it back, or null. */
char *codec_line(const struct format *format, const void *in);
int codec_send(int fd, const struct format *format, const void *in);
void *codec_parse(struct arena *arena, const struct format *format, const char *line,
                  struct error *err);
/* The SHA-256 of what would be written. */
const char *codec_digest(struct arena *arena, const struct format *format, const void *in);

/* Has the arena hold this reference, which may be null. */
const struct verbatim *verbatim_in(struct arena *arena, json_t *value);
/* Borrowed. */
json_t *verbatim_value(const struct verbatim *verbatim);

/* What the reader and the writer take any array for. */
struct any_array {
    char *items;
    size_t count;
};
/* Null if the struct has no further fields for its tag. */
const struct format *codec_variant(const struct format *format, const void *value);
size_t codec_item_size(const struct field *field);
