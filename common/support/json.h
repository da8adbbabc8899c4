/* Shorthand for jansson. The getters accept null and any type, so that a missing or hostile value
 * reads as empty. */
#pragma once

#include "common/support/array.h"
#include "common/support/buffer.h"
#include "common/support/error.h"

#include <jansson.h>

/* Loops over an array, declaring `item`. */
#define EACH(item, array)                                                                          \
    for (json_t *item##_in = (json_t *)(array), *item = item##_in; item; item = NULL)              \
        for (size_t item##_at = 0; (item = json_array_get(item##_in, item##_at)); item##_at++)

/* Loops over an object in insertion order, declaring `key` and `value`. */
#define EACH_MEMBER(key, value, object)                                                            \
    for (json_t *value##_in = (json_t *)(object), *value = value##_in; value; value = NULL)        \
        for (const char *key = json_object_iter_key(json_object_iter(value##_in));                 \
             key && (value = json_object_iter_value(json_object_key_to_iter(key)));                \
             key = json_object_iter_key(                                                           \
                 json_object_iter_next(value##_in, json_object_key_to_iter(key))))

/* Borrowed references and strings. */
json_t *get_member(const json_t *object, const char *key);
/* The value at a place such as "request/input". Any key leads to a list's first item. */
json_t *get_at(const json_t *value, const char *place);
const char *text_of(const json_t *value);
const char *get_text(const json_t *object, const char *key);
/* Held within 2^53 of zero, so that sums and differences of hostile numbers cannot overflow. */
long long get_number(const json_t *object, const char *key);
/* Whether object[key] is there, and is this number. */
bool has_number(const json_t *object, const char *key, long long number);
bool get_flag(const json_t *object, const char *key);
/* Whether object[key] is exactly this string. */
bool member_is(const json_t *object, const char *key, const char *text);
bool has_text(const json_t *array, const char *text);
/* The first element whose `key` is this string, or null. */
json_t *find_by(const json_t *array, const char *key, const char *text);
/* Appends the bytes of a base64 member to `out`. */
void get_bytes(const json_t *object, const char *key, struct buffer *out);

/* New references. `pack_value` is json_pack that aborts on a wrong format or invalid UTF-8. */
json_t *pack_value(const char *format, ...);
/* A string from any bytes; if they are not UTF-8, their printable form. */
json_t *make_text(const char *text);
json_t *make_format(const char *format, ...) PRINTF_LIKE(1);
json_t *make_bytes(const void *bytes, size_t size);
/* An array of the words between single spaces. */
json_t *split_words(const char *text);

/* These take over the reference to `value`. */
void set_member(json_t *object, const char *key, json_t *value);
void push(json_t *array, json_t *value);
void put_text(json_t *object, const char *key, const char *text);
/* The member, borrowed, which `create` (json_object or json_array) makes if it is absent. */
json_t *get_or_add(json_t *object, const char *key, json_t *(*create)(void));
/* Appends the string unless the array has it. */
void push_once(json_t *array, const char *text);

/* Strings for the caller to free. */
char *join(const json_t *array, const char *separator);
/* The SHA-256 of the value's canonical form. */
char *digest_of(const json_t *value);
/* ` (did you mean "x"?)` if a name in the array, or a key of the object, is close; else empty. */
char *suggestion(const char *typed, const json_t *names);
char *suggestion_among(const char *typed, struct texts names);

/* Has the arena hold this reference, which may be null, and returns it. */
json_t *arena_keep(struct arena *arena, json_t *value);
/* A new array of these strings, which need not be UTF-8. */
json_t *value_texts(struct texts texts);

enum { JSON_VALUE_LIMIT = 5000000 };
/* Files and messages that the suite wrote itself. Files that people write go through document.h. */
json_t *json_read(const char *path, size_t limit, struct error *err);
int json_write(const char *path, const json_t *value, struct error *err);
/* Writes the value on one line. -1 with errno set. */
int json_send(int fd, const json_t *value);
