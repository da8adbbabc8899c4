#include "common/verifier/event.h"

#include "common/support/json.h"

/* The observer sends no fractions, and the largest would overflow once they were rounded. */
static bool is_storable(const json_t *value, int depth, size_t *values)
{
    ++*values;
    if (depth > EVENT_DEPTH_LIMIT || json_is_real(value))
        return false;
    EACH (item, value)
        if (!is_storable(item, depth + 1, values))
            return false;
    EACH_MEMBER (key, member, value)
        if (!is_storable(member, depth + 1, values))
            return false;
    return true;
}

json_t *event_parse(const struct buffer *line, size_t sequence, size_t *values)
{
    json_auto_t *event = json_loadb(buffer_text(line), line->size, JSON_REJECT_DUPLICATES, NULL);
    bool in_order = json_is_integer(get_member(event, "seq")) &&
                    get_number(event, "seq") == (long long)sequence;
    return in_order && is_storable(event, 0, values) ? json_incref(event) : NULL;
}
