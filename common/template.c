#include "common/template.h"

#include "common/json.h"
#include "common/text.h"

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
    char *filled = NULL;
    const char *done = text;
    size_t length = 0;
    for (const char *at = text; (at = next_placeholder(text, at, &length)); at += length + 2) {
        const json_t *value = json_object_getn(values, at + 1, length);
        if (json_is_string(value))
            text_append(&filled, "%.*s%s", (int)(at - done), done, text_of(value));
        else if (json_is_integer(value))
            text_append(&filled, "%.*s%lld", (int)(at - done), done, json_integer_value(value));
        else
            continue;
        done = at + length + 2;
        /* An empty value between two spaces leaves one. */
        if (*done == ' ' && at > text && at[-1] == ' ' && text_ends(filled, " ") &&
            !*text_of(value))
            done++;
    }
    text_append(&filled, "%s", done);
    return filled;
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
        put(copy, key, template_fill_all(member, values));
    return copy;
}

static void collect_names(const json_t *value, json_t *names)
{
    const char *text = text_of(value);
    size_t length = 0;
    for (const char *at = text; (at = next_placeholder(text, at, &length)); at += length + 2) {
        AUTO_FREE char *name = text_format("%.*s", (int)length, at + 1);
        push_once(names, name);
    }
    EACH (item, value)
        collect_names(item, names);
    EACH_MEMBER (key, member, value)
        collect_names(member, names);
}

json_t *template_names(const json_t *value)
{
    json_t *names = json_array();
    collect_names(value, names);
    return names;
}

bool template_uses(const json_t *value, const char *name)
{
    json_auto_t *names = template_names(value);
    return has_text(names, name);
}
