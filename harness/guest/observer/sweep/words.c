#include "harness/guest/observer/sweep/words.h"

#include "common/support/text.h"
#include "common/verifier/world.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define ENDS_PATHS " \t\r\n\"'`=:,;()<>[]{}|&$*?\\"
enum { LONGEST_ESCAPE = 6 };

struct picking {
    struct arena *arena;
    const char *text, *values;
    struct words words;
};

static void add_word(struct arena *arena, struct texts *words, const char *start, size_t length)
{
    texts_add(arena, words, arena_format(arena, "%.*s", (int)length, start));
}

/* The length of an escape such as \n or \u00e9, from behind its backslash; 0 for any other. */
static size_t escape_length(const char *at)
{
    if (*at == 'u' && strspn(at + 1, DIGITS "abcdefABCDEF") >= 4)
        return strlen("u00e9");
    return *at && strchr("bfnrt", *at);
}

/* Where the first line of `value` ends, if the text starts with it: as it is, or escaped for JSON,
 * TOML or a shell. Otherwise null. */
static const char *end_of_value(const char *text, const char *value)
{
    while (*(value += strspn(value, "\\")) && *value != '\n') {
        size_t slashes = strspn(text, "\\");
        size_t escape = slashes ? escape_length(text + slashes) : 0;
        text += slashes;
        if (*text == *value) {
            text += text_starts(text, "'\\''") ? strlen("'\\''") : 1;
            value++;
            continue;
        }
        if (!escape || isalnum((unsigned char)*value))
            return NULL;
        /* A surrogate pair is one character. */
        bool is_half = escape > 1 && strchr("dD", text[1]) && strchr("89abAB", text[2]);
        text += escape;
        while (!is_half && (*++value & 0xc0) == 0x80)
            ;
    }
    return text;
}

/* Whether a whole value stands around the word. The same word elsewhere is no part of it. */
static bool is_private(const struct picking *picking, const char *word, size_t length)
{
    const char *values = picking->values, *last = values + strlen(values);
    for (const char *hit = values; (hit = memmem(hit, (size_t)(last - hit), word, length)); hit++) {
        const char *line_end = memrchr(values, '\n', (size_t)(hit - values));
        const char *value = line_end ? line_end + 1 : values;
        for (ptrdiff_t back = hit - value;
             back <= (hit - value) * LONGEST_ESCAPE && back <= word - picking->text; back++) {
            const char *end = end_of_value(word - back, value);
            if (end && end >= word + length)
                return true;
        }
    }
    return false;
}

/* In quotes, a path may have spaces, unless more flags or paths follow. */
static size_t path_length(const char *at, char before)
{
    size_t plain = strcspn(at, ENDS_PATHS);
    size_t quoted = strcspn(at, &ENDS_PATHS[1]);
    bool is_quoted =
        (before == '"' || before == '\'') && (at[quoted] == before || at[quoted] == ':');
    size_t length =
        is_quoted && !memmem(at, quoted, " -", 2) && !memmem(at, quoted, " /", 2) ? quoted : plain;
    while (length && at[length] && strchr("$*?", at[length]) && at[length - 1] != '/')
        length--;
    while (length > 1 && at[length - 1] == '/')
        length--;
    return length;
}

/* Notes the variables in the rest of a path, and puts in their defaults. Null if one has none.
 * Moves *at to the path's end. */
static const char *expanded(struct picking *picking, const char **at)
{
    const char *made = "";
    bool is_known = true;
    for (const char *name; **at == '$' && strspn(name = *at + 1 + ((*at)[1] == '{'), UPPER "_");) {
        size_t length = strspn(name, IN_NAMES);
        const char *end = name[-1] == '{' ? strchr(name, '}') : name + length - 1;
        const char *given = name + length + (name[length] == ':');
        if (!end)
            break;
        add_word(picking->arena, &picking->words.in_paths, name, length);
        is_known &= given < end && strchr("-=", *given);
        size_t plain = strcspn(end + 1, ENDS_PATHS);
        made = arena_format(picking->arena, "%s%.*s%.*s", made,
                            is_known ? (int)(end - given - 1) : 0, given + 1, (int)plain, end + 1);
        *at = end + 1 + plain;
    }
    return is_known && !strchr(made, '$') ? made : NULL;
}

static void add_expanded(struct picking *picking, const char *start, const char **at)
{
    const char *rest = expanded(picking, at);
    const char *path = rest ? arena_format(picking->arena, "%s%s", start, rest) : "";
    if (*path == '/' && !strstr(path, "/..") && !strstr(path, "//"))
        texts_add(picking->arena, &picking->words.paths, path);
}

/* A path that is all a variable's default, as in ${DATA:-/srv/data}. */
static size_t take_default(struct picking *picking, const char *at, char before)
{
    const char *end = at;
    size_t length = text_starts(at, "${") ? 2 + strspn(at + 2, IN_NAMES) : 0;
    if (length && before != '=' && text_starts(at + length, ":-/") &&
        !is_private(picking, at, length))
        add_expanded(picking, "", &end);
    return (size_t)(end - at);
}

/* The script of sed or awk names no path, though it is written between slashes. */
static size_t take_expression(const char *at, char before)
{
    if ((!text_starts(at, "sed ") && !text_starts(at, "awk ")) || strchr(IN_NAMES "-.", before))
        return 0;
    const char *word = at + strlen("sed ");
    for (bool has_script = false; !has_script || text_starts(word, "-e ");) {
        size_t slash = *word == '\\' && word[1] == '"';
        const char *close = word[slash] && strchr("'\"", word[slash])
                                ? strchr(word + slash + 1, word[slash])
                                : NULL;
        if (text_starts(word, "-f"))
            break;
        has_script = *word != '-';
        word = close ? close + 1 : word + strcspn(word, " \n");
        word += strspn(word, " ");
    }
    return (size_t)(word - at);
}

/* Returns how much of the text it took. */
static size_t take_path(struct picking *picking, const char *at, char before)
{
    static const struct pair starts[] = {{"~/", WORLD_HOME},
                                         {"$HOME/", WORLD_HOME},
                                         {"${HOME}/", WORLD_HOME},
                                         {"$XDG_RUNTIME_DIR/", "/run/user/1000"},
                                         {"${XDG_RUNTIME_DIR}/", "/run/user/1000"},
                                         {"/", ""}};
    size_t i = 0;
    while (i < COUNT(starts) && !text_starts(at, starts[i].name))
        i++;
    if (i == COUNT(starts) || !strchr(" \t\n\"'=:,;(<>[", before) || text_starts(at, "//"))
        return 0;
    const char *rest = at + strlen(starts[i].name) - 1;
    size_t length = path_length(rest, before);
    const char *path = arena_format(picking->arena, "%s%.*s", starts[i].text, (int)length, rest);
    size_t taken = (size_t)(rest - at) + length;
    const char *variable = rest + strcspn(rest, ENDS_PATHS);
    const char *end = variable;
    if (*variable == '$' && !is_private(picking, at, taken))
        add_expanded(
            picking,
            arena_format(picking->arena, "%s%.*s", starts[i].text, (int)(variable - rest), rest),
            &end);
    taken = end > variable ? (size_t)(end - at) : taken;
    if (length < 2 || strstr(path, "/..") || strstr(path, "/./") || strstr(path, "//"))
        return taken;
    bool is_value = !text_ends(path, ".sock") && is_private(picking, at, taken);
    texts_add(picking->arena, is_value ? &picking->words.private_paths : &picking->words.paths,
              path);
    return taken;
}

/* A name that the command gives a value itself is no variable of the launching shell. */
static size_t take_variable(struct picking *picking, const char *at, char before)
{
    if (before == '\\' && escape_length(at))
        return escape_length(at);
    size_t length = strspn(at, IN_NAMES);
    char earlier = (char)(at - picking->text < 2 ? ' ' : at[-2]);
    bool looks_so = strspn(at, UPPER DIGITS "_") == length || memchr(at, '_', length);
    if (length < 3 || isdigit((unsigned char)*at) || strchr("-./%", before) ||
        (before != '$' && !looks_so))
        return length;
    /* A value may refer to a variable, but a dollar sign amid small letters is part of it. */
    bool is_used = before == '$' ? looks_so || !isalnum((unsigned char)earlier)
                                 : before == '{' && earlier == '$';
    if (is_used ||
        ((at[length] != '=' || strchr("${", before)) && !is_private(picking, at, length)))
        add_word(picking->arena, &picking->words.variables, at, length);
    return length;
}

/* A network is named by one of its hosts. */
static size_t take_address(struct picking *picking, const char *at)
{
    struct in6_addr bytes;
    char text[INET6_ADDRSTRLEN];
    size_t four = strspn(at, DIGITS ".");
    size_t six = strspn(at, DIGITS "abcdef:");
    AUTO_FREE char *word = must(strndup(at, four > 6 ? four : six));
    int family = four > 6 ? AF_INET : AF_INET6;
    size_t last = family == AF_INET ? 3 : 15;
    if (!isdigit((unsigned char)*at) && *at != 'f')
        return 0;
    if (inet_pton(family, word, &bytes) != 1)
        return 0;
    bytes.s6_addr[last] = bytes.s6_addr[last] ? bytes.s6_addr[last] : 9;
    inet_ntop(family, &bytes, text, sizeof text);
    add_word(picking->arena, &picking->words.addresses, text, strlen(text));
    return strlen(word);
}

/* In "postgres:16" or "ghcr.io/a/b:3" the number is a tag. A host has a scheme, a dot or digits. */
static bool follows_host(const struct picking *picking, const char *colon)
{
    const char *start = colon;
    while (start > picking->text && strchr(IN_NAMES "-.]", start[-1]))
        start--;
    size_t length = (size_t)(colon - start);
    if (start > picking->text && start[-1] == '/')
        return start - picking->text > 1 && start[-2] == '/';
    return (length && strspn(start, DIGITS) == length) || memchr(start, '.', length) ||
           memchr(start, ']', length) || text_starts(start, "localhost:");
}

static void take_port(struct picking *picking, const char *at, char before)
{
    size_t length = strspn(at, DIGITS);
    long port = strtol(at, NULL, 10);
    if (length && length == strspn(at, IN_NAMES ".") && *at != '0' && port < 65536 &&
        port != WORLD_UID && (port > 1023 || (before == ':' && follows_host(picking, at - 1))))
        add_word(picking->arena, &picking->words.ports, at, length);
}

struct words words_in(struct arena *arena, const char *text, const char *values)
{
    struct picking picking = {.arena = arena, .text = text, .values = values};
    for (const char *at = text; *at;) {
        char before = (char)(at == text ? ' ' : at[-1]);
        size_t taken = take_expression(at, before);
        taken = taken ? taken : take_default(&picking, at, before);
        taken = taken ? taken : take_path(&picking, at, before);
        taken = taken ? taken : take_address(&picking, at);
        if (!taken)
            take_port(&picking, at, before);
        taken = taken ? taken : take_variable(&picking, at, before);
        at += taken ? taken : 1;
    }
    return picking.words;
}
