#include "common/support/template.h"

#include "common/support/json.h"
#include "common/support/text.h"

#include <string.h>

/* The next placeholder at or after `from`, or null. *length is that of its name. */
static const char *next_placeholder(const char *text, const char *from, size_t *length)
{
    for (const char *open = from; (open = strchr(open, '{')); open++) {
        *length = strspn(open + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        if (*length && open[*length + 1] == '}' && (open == text || open[-1] != '$'))
            return open;
    }
    return NULL;
}

char *template_fill(const char *text, const json_t *values)
{
    AUTO_BUFFER struct buffer filled = {.limit = TEMPLATE_LIMIT};
    const char *done = text;
    size_t length = 0;
    for (const char *at = text; (at = next_placeholder(text, at, &length)); at += length + 2) {
        const json_t *value = json_object_getn(values, at + 1, length);
        if (!json_is_string(value) && !json_is_integer(value))
            continue;
        json_auto_t *digits =
            json_is_integer(value) ? make_format("%lld", json_integer_value(value)) : NULL;
        const json_t *word = digits ? digits : value;
        buffer_append(&filled, done, (size_t)(at - done));
        buffer_append(&filled, text_of(word), json_string_length(word));
        done = at + length + 2;
        /* An empty value between two spaces leaves one. */
        if (*done == ' ' && at > text && at[-1] == ' ' && !*text_of(word))
            done++;
    }
    buffer_append(&filled, done, strlen(done));
    return text_copy(buffer_text(&filled));
}

static json_t *fill_string(const char *text, const json_t *values)
{
    size_t length = 0;
    if (next_placeholder(text, text, &length) == text && text[length + 2] == '\0') {
        const json_t *whole = json_object_getn(values, text + 1, length);
        if (whole)
            return json_deep_copy(whole);
    }
    AUTO_FREE char *filled = template_fill(text, values);
    return make_text(filled);
}

json_t *template_fill_all(const json_t *value, const json_t *values)
{
    if (json_is_string(value))
        return fill_string(text_of(value), values);
    if (!json_is_array(value) && !json_is_object(value))
        return json_deep_copy(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    EACH (item, value)
        push(copy, template_fill_all(item, values));
    EACH_MEMBER (key, member, value)
        set_member(copy, key, template_fill_all(member, values));
    return copy;
}

static void collect_names(const json_t *value, json_t *names)
{
    const char *text = text_of(value);
    size_t length = 0;
    for (const char *at = text; (at = next_placeholder(text, at, &length)); at += length + 2)
        json_object_setn_new(names, at + 1, length, json_null());
    EACH (item, value)
        collect_names(item, names);
    EACH_MEMBER (key, member, value)
        collect_names(member, names);
}

json_t *template_names(const json_t *value)
{
    json_t *names = json_array();
    json_auto_t *found = json_object();
    collect_names(value, found);
    EACH_MEMBER (name, unused, found)
        push(names, make_text(name));
    return names;
}

bool template_uses(const json_t *value, const char *name)
{
    json_auto_t *names = template_names(value);
    return has_text(names, name);
}
