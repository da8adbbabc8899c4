#include "results/report/inert.h"

#include "common/json.h"
#include "common/text.h"

#include <string.h>

static json_t *inert_text(const json_t *value)
{
    size_t size = json_string_length(value);
    AUTO_FREE char *text = text_printable(text_of(value), size);
    bool same = strlen(text) == size && memcmp(text, text_of(value), size) == 0;
    return same ? json_incref((json_t *)value) : make_text(text);
}

json_t *inert_copy(const json_t *value)
{
    if (json_is_string(value))
        return inert_text(value);
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref((json_t *)value);
    json_auto_t *copy = json_is_array(value) ? json_array() : json_object();
    bool same = true;
    EACH (item, value) {
        json_t *inert = inert_copy(item);
        same &= inert == item;
        push(copy, inert);
    }
    EACH_MEMBER (key, member, value) {
        AUTO_FREE char *name = text_printable(key, strlen(key));
        json_t *inert = inert_copy(member);
        same &= inert == member && text_equal(name, key);
        put(copy, name, inert);
    }
    return json_incref(same ? (json_t *)value : copy);
}
