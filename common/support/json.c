#include "common/support/json.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

json_t *get_member(const json_t *object, const char *key)
{
    return json_object_get(object, key);
}

json_t *get_at(const json_t *value, const char *place)
{
    AUTO_FREE char *keys = text_copy(place);
    char *rest = keys;
    for (const char *key; (key = strsep(&rest, "/"));)
        value = json_is_array(value) ? json_array_get(value, 0) : get_member(value, key);
    return (json_t *)value;
}

const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *get_text(const json_t *object, const char *key)
{
    return text_of(get_member(object, key));
}

long long get_number(const json_t *object, const char *key)
{
    const long long most = 1LL << 53;
    long long number = json_integer_value(get_member(object, key));
    return number > most ? most : number < -most ? -most : number;
}

bool has_number(const json_t *object, const char *key, long long number)
{
    return json_is_integer(get_member(object, key)) && get_number(object, key) == number;
}

bool get_flag(const json_t *object, const char *key)
{
    return json_is_true(get_member(object, key));
}

bool member_is(const json_t *object, const char *key, const char *text)
{
    return text_equal(json_string_value(get_member(object, key)), text);
}

bool has_text(const json_t *array, const char *text)
{
    EACH (item, array)
        if (text_equal(json_string_value(item), text))
            return true;
    return false;
}

json_t *find_by(const json_t *array, const char *key, const char *text)
{
    EACH (item, array)
        if (member_is(item, key, text))
            return item;
    return NULL;
}

void get_bytes(const json_t *object, const char *key, struct buffer *out)
{
    const char *text = get_text(object, key);
    base64_decode(text, strlen(text), out);
}

json_t *pack_value(const char *format, ...)
{
    json_error_t problem;
    va_list args;
    va_start(args, format);
    json_t *value = json_vpack_ex(&problem, 0, format, args);
    va_end(args);
    if (!value) {
        fprintf(stderr, "sandsieve: cannot build %s: %s\n", format, problem.text);
        abort();
    }
    return value;
}

json_t *make_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    AUTO_FREE char *printable = text_printable(text, strlen(text));
    return must(json_string(printable));
}

json_t *make_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = text_vformat(format, args);
    va_end(args);
    return make_text(text);
}

json_t *split_words(const char *text)
{
    json_t *list = json_array();
    AUTO_FREE char *copy = text_copy(text);
    char *rest = copy;
    for (const char *word; (word = strsep(&rest, " ")) && *word;)
        push(list, make_text(word));
    return list;
}

json_t *make_bytes(const void *bytes, size_t size)
{
    AUTO_FREE char *text = base64_encode(bytes, size);
    return must(json_string(text));
}

void set_member(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

void push(json_t *array, json_t *value)
{
    json_array_append_new(array, value);
}

json_t *get_or_add(json_t *object, const char *key, json_t *(*create)(void))
{
    if (!get_member(object, key))
        set_member(object, key, create());
    return get_member(object, key);
}

void put_text(json_t *object, const char *key, const char *text)
{
    set_member(object, key, make_text(text));
}

void push_once(json_t *array, const char *text)
{
    if (!has_text(array, text))
        push(array, make_text(text));
}

char *join(const json_t *array, const char *separator)
{
    char *text = text_copy("");
    EACH (item, array)
        text_append(&text, "%s%s", item_at ? separator : "", text_of(item));
    return text;
}

char *digest_of(const json_t *value)
{
    AUTO_FREE char *text = must(json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY));
    return sha256_hex(text, strlen(text));
}

char *suggestion(const char *typed, const json_t *names)
{
    json_auto_t *all = json_is_array(names) ? json_deep_copy(names) : json_array();
    EACH_MEMBER (key, value, names)
        push(all, make_text(key));

    const char *best = NULL;
    size_t least = strlen(typed) > 200 ? 0 : 2 + strlen(typed) / 5;
    EACH (name, all) {
        if (!json_is_string(name))
            continue;
        size_t distance = least ? text_distance(typed, text_of(name)) : 0;
        if (distance <= least && least && (!best || distance < least)) {
            best = text_of(name);
            least = distance;
        }
    }
    return best ? text_format(" (did you mean \"%s\"?)", best) : text_copy("");
}

char *suggestion_among(const char *typed, struct texts names)
{
    json_auto_t *list = value_texts(names);
    return suggestion(typed, list);
}

static void release_value(void *value)
{
    json_decref(value);
}

json_t *arena_keep(struct arena *arena, json_t *value)
{
    arena_defer(arena, release_value, value);
    return value;
}

json_t *value_texts(struct texts texts)
{
    json_t *list = json_array();
    FOR_EACH (text, texts)
        push(list, json_string_nocheck(text));
    return list;
}

/* A value takes far more memory than its text, so the values are counted before any is made. */
static bool has_too_many_values(const char *text)
{
    size_t values = 0;
    bool is_quoted = false;
    for (const char *at = text; *at && values <= JSON_VALUE_LIMIT; at++) {
        is_quoted ^= *at == '"';
        values += !is_quoted && (*at == ',' || *at == '[' || *at == '{');
        at += *at == '\\' && at[1];
    }
    return values > JSON_VALUE_LIMIT;
}

json_t *json_read(const char *path, size_t limit, struct error *err)
{
    AUTO_BUFFER struct buffer text = {.limit = limit};
    if (file_read(path, &text, err) < 0)
        return NULL;
    if (has_too_many_values(buffer_text(&text))) {
        fail(err, "%s has more values than the limit of %d", path, JSON_VALUE_LIMIT);
        return NULL;
    }
    json_error_t problem;
    json_t *value = json_loadb(buffer_text(&text), text.size, JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        fail(err, "%s:%d: %s", path, problem.line, problem.text);
    return value;
}

int json_write(const char *path, const json_t *value, struct error *err)
{
    AUTO_FREE char *text = must(json_dumps(value, JSON_INDENT(1)));
    text_append(&text, "\n");
    return file_write(path, text, strlen(text), 0644, err);
}

int json_send(int fd, const json_t *value)
{
    AUTO_FREE char *text = must(json_dumps(value, JSON_COMPACT));
    text_append(&text, "\n");
    return fd_write_all(fd, text, strlen(text));
}
