#include "results/report/inert.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

char *inert_text(const char *text)
{
    AUTO_FREE char *printable = text_printable(text, strlen(text));
    char *inert = must(malloc(strlen(printable) * 4 + 1));
    char *to = inert;
    const char *first = printable + strspn(printable, " ");
    for (const char *at = printable; *at; at++) {
        if (text_starts(at, "##[") || text_starts(at, "##vso[") || text_starts(at, "##teamcity[") ||
            (at == first && text_starts(at, "::")))
            to += snprintf(to, 5, "\\x%02x", *at);
        else
            *to++ = *at;
    }
    *to = '\0';
    return inert;
}

json_t *inert_copy(const json_t *value)
{
    if (json_is_string(value)) {
        AUTO_FREE char *text = inert_text(text_of(value));
        return make_text(text);
    }
    if (!json_is_array(value) && !json_is_object(value))
        return json_deep_copy(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    EACH (item, value)
        push(copy, inert_copy(item));
    EACH_MEMBER (key, member, value) {
        AUTO_FREE char *name = inert_text(key);
        put(copy, name, inert_copy(member));
    }
    return copy;
}

void print_inert(FILE *out, int indent, const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    AUTO_FREE char *inert = inert_text(must(length < 0 ? NULL : text));
    print_wrapped(out, indent, "%s", inert);
}
