#include "scan/scripts/meanings.h"

#include <limits.h>
#include <string.h>

#define BRACES "^[{][^{} ]*,[^{} ]*[}]"

enum { DEPTH_LIMIT = 8, COUNT_LIMIT = 2000, BYTE_LIMIT = 2 * MIB };

static struct meaning *variable_named(struct meanings *meanings, const char *name)
{
    struct arena *arena = meanings->reading->arena;
    FOR_EACH (variable, meanings->variables)
        if (text_equal(variable->name, name))
            return variable;
    struct meaning *variable = ARENA_NEW(arena, (struct meaning){.name = name});
    APPEND(arena, meanings->variables, variable);
    return variable;
}

static struct texts only(struct arena *arena, const char *text)
{
    struct texts one = {0};
    APPEND(arena, one, text);
    return one;
}

static struct texts expand(struct meanings *meanings, const char *text, int depth);

/* What an operator, as in ${NAME%/}, leaves of a value. */
static const char *edited(struct reading *reading, const char *value, const char *rest)
{
    if (text_equal(rest, "%/*}") || text_equal(rest, "##*/}"))
        return command_output(reading, arena_format(reading->arena, "%s %s",
                                                    *rest == '%' ? "dirname" : "basename", value));
    bool keeps = pattern_matches("^(%/|/#.?~/.*|[[].*[]]|:?[-=?].*)?[}]?$", rest);
    return keeps || strpbrk(value, MARKS) ? value : strchr(value, '/') ? MARK_FOREIGN : MARK_NAME;
}

static struct texts of_variable(struct meanings *meanings, const char *written, int depth)
{
    struct arena *arena = meanings->reading->arena;
    const char *name = written + 1 + (written[1] == '{'), *rest = name;
    size_t length = 0;
    if (pattern_group("^(" SHELL_NAME "|[0-9@*])", 1, name, &length))
        rest += length;
    struct texts values =
        variable_named(meanings, arena_format(arena, "%.*s", (int)length, name))->values;
    values = values.count ? values : only(arena, MARK_OPEN);
    rest += text_starts(rest, "[@]") ? strlen("[@]") : 0;
    const char *other = rest + (*rest == ':');
    struct texts others =
        *other && strchr("-=+", *other)
            ? expand(meanings, arena_format(arena, "%.*s", (int)strlen(other) - 2, other + 1),
                     depth + 1)
            : (struct texts){0};
    if (*other == '+')
        return others;
    struct texts found = {0};
    bool may_be_unset = false;
    FOR_EACH (value, values) {
        bool gives_way = others.count && (!*value || text_equal(value, MARK_OPEN));
        may_be_unset |= gives_way;
        if (!gives_way)
            APPEND(arena, found, edited(meanings->reading, value, rest));
    }
    for (size_t i = 0; may_be_unset && i < others.count; i++)
        APPEND(arena, found, others.items[i]);
    return found;
}

/* The meanings of the text's first part, whose length it sets. */
static struct texts of_part(struct meanings *meanings, const char *text, size_t *length, int depth)
{
    struct arena *arena = meanings->reading->arena;
    struct texts found = {0};
    if (text_starts(text, "$(")) {
        *length = references_length(text);
        struct texts commands =
            expand(meanings, arena_format(arena, "%.*s", (int)*length - 3, text + 2), depth + 1);
        FOR_EACH (command, commands)
            texts_add(arena, &found,
                      command_output(meanings->reading, command + strspn(command, " ")));
        return found;
    }
    if (*text == '$') {
        *length =
            text[1] && strchr("@*$", text[1]) ? 2 : reference_at(arena, text, SYNTAX_SHELL).length;
        return of_variable(meanings, arena_format(arena, "%.*s", (int)*length, text), depth);
    }
    if (*text == '{' && pattern_group(BRACES, 0, text, length)) {
        struct texts items =
            texts_split(arena, arena_format(arena, "%.*s", (int)*length - 2, text + 1), ",");
        FOR_EACH (item, items) {
            struct texts more = expand(meanings, item, depth + 1);
            FOR_EACH (one, more)
                APPEND(arena, found, one);
        }
        return found;
    }
    /* Quotes are still there inside an expansion. */
    bool is_quote = depth && strchr("\"'", *text);
    *length = is_quote ? 1 : 1 + strcspn(text + 1, "${\"'");
    return only(arena, arena_format(arena, "%.*s", is_quote ? 0 : (int)*length, text));
}

static struct texts expand(struct meanings *meanings, const char *text, int depth)
{
    struct arena *arena = meanings->reading->arena;
    struct texts starts = only(arena, "");
    for (size_t length = 0; *text; text += length) {
        if (depth > DEPTH_LIMIT || meanings->bytes > BYTE_LIMIT)
            return only(arena, MARK_CUT);
        struct texts parts = of_part(meanings, text, &length, depth), longer = {0};
        if (starts.count * parts.count > COUNT_LIMIT)
            return only(arena, MARK_CUT);
        FOR_EACH (start, starts)
            FOR_EACH (part, parts) {
                size_t size = strlen(start) + strlen(part);
                meanings->bytes += size + sizeof part;
                APPEND(arena, longer,
                       size > PATH_MAX ? MARK_CUT : arena_format(arena, "%s%s", start, part));
            }
        starts = longer;
    }
    return starts;
}

struct texts meanings_of(struct meanings *meanings, const char *text)
{
    return expand(meanings, text, 0);
}

const char *meaning_of(struct meanings *meanings, const char *text)
{
    struct texts all = meanings_of(meanings, text);
    FOR_EACH (one, all)
        if (!strpbrk(one, MARKS))
            return one;
    return NULL;
}

void meanings_add(struct meanings *meanings, const char *name, const char *written)
{
    struct texts values = meanings_of(meanings, written);
    struct meaning *variable = variable_named(meanings, name);
    FOR_EACH (value, values)
        if (variable->values.count <= COUNT_LIMIT)
            texts_add(meanings->reading->arena, &variable->values, value);
}

void meanings_forget(struct meanings *meanings, const char *name)
{
    variable_named(meanings, name)->values = (struct texts){0};
}

struct meanings meanings_begin(struct reading *reading)
{
    struct meanings meanings = {.reading = reading};
    struct pairs standard = variables_standard(reading);
    FOR_EACH (variable, standard)
        meanings_add(&meanings, variable->name, variable->text);
    meanings_add(&meanings, "UID", "$(id -u)");
    meanings_add(&meanings, "EUID", "$UID");
    return meanings;
}
