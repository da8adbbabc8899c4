/* How a file refers to a variable. Compose has $NAME, and ${NAME} with -, + or ? after an optional
 * colon. A dev container has ${localEnv:NAME:FALLBACK}. */
#include "scan/setups/setups.h"

#include <string.h>

#define IN_NAMES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

size_t references_length(const char *at)
{
    char open = at[1], close = open == '(' ? ')' : '}';
    size_t length = 0;
    for (int depth = 0; at[length] && (length < 2 || depth); length++)
        depth += (at[length] == open) - (at[length] == close);
    return length;
}

struct reference reference_at(struct arena *arena, const char *at, enum syntax syntax)
{
    bool has_braces = at[1] == '{';
    struct reference found = {.name_at = has_braces ? 2 : 1,
                              .length = has_braces ? references_length(at)
                                                   : 1 + strspn(at + 1, IN_NAMES)};
    if (has_braces && at[found.length - 1] != '}')
        return (struct reference){.length = 2};
    const char *inner = arena_format(
        arena, "%.*s", (int)(found.length - found.name_at) - has_braces, at + found.name_at);
    size_t prefix = syntax == SYNTAX_JSON && pattern_matches("^(localEnv|env):", inner)
                        ? strcspn(inner, ":") + 1
                        : 0;
    if (syntax == SYNTAX_JSON && !prefix &&
        !(has_braces && text_starts(inner, "localWorkspaceFolder")))
        return found;
    inner += prefix;
    found.name_at += prefix;
    const char *rest = inner + strspn(inner, IN_NAMES);
    if (rest == inner || strchr("0123456789", *inner))
        return (struct reference){.length = at[1] == '$' ? 2 : found.length};
    found.name = arena_format(arena, "%.*s", (int)(rest - inner), inner);
    found.empty_is_unset = syntax != SYNTAX_JSON && *rest == ':';
    rest += found.empty_is_unset;
    found.is_required = *rest == '?';
    if (*rest && !found.is_required)
        *(*rest == '+' ? &found.replacement : &found.fallback) = rest + 1;
    return found;
}

struct texts references_split(struct arena *arena, const char *text, char separator)
{
    struct texts parts = {0};
    for (const char *at = text;; at++) {
        if (text_starts(at, "${") || text_starts(at, "$("))
            at += references_length(at) - 1;
        if (*at && *at != separator)
            continue;
        APPEND(arena, parts, arena_format(arena, "%.*s", (int)(at - text), text));
        if (!*at)
            return parts;
        text = at + 1;
    }
}
