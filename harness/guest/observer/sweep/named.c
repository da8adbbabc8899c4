/* Picks the words that look like paths, variables, addresses and ports out of a profile's commands
 * and files. It takes no notice of the flags that they belong to. */
#include "harness/guest/observer/sweep/sweep.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define IN_NAMES UPPER LOWER DIGITS "_"
#define ENDS_PATHS " \t\r\n\"'`=:,;()<>[]{}|&$*?\\"

struct named named;

static void add_word(struct texts *words, const char *start, size_t length)
{
    texts_add(&sweeping.arena, words, arena_format(&sweeping.arena, "%.*s", (int)length, start));
}

/* A target's name is recorded, so none is made of a value of the user's. */
static bool is_private(const char *start, size_t length)
{
    const char *values = text_or(named.private_values, "");
    return memmem(values, strlen(values), start, length);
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

/* Returns how much of the text it took. */
static size_t take_path(const char *at, char before, bool is_launchers)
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
    const char *path = arena_format(&sweeping.arena, "%s%.*s", starts[i].text, (int)length, rest);
    if (length > 1 && !strstr(path, "/..") && !strstr(path, "/./") && !strstr(path, "//") &&
        !is_kernels(path) &&
        (!is_launchers || text_ends(path, ".sock") ||
         !is_private(at, (size_t)(rest - at) + length))) {
        texts_add(&sweeping.arena, &named.paths, path);
        if (is_launchers)
            missing_note(path);
    }
    return (size_t)(rest - at) + length;
}

/* A name that the command gives a value itself is no variable of the launching shell. */
static size_t take_variable(const char *at, char before)
{
    size_t length = strspn(at, IN_NAMES);
    bool is_used = before == '$' || before == '{';
    bool looks_so = strspn(at, UPPER DIGITS "_") == length || memchr(at, '_', length);
    if (length > 2 && !isdigit((unsigned char)*at) && (before == '$' || looks_so) &&
        !strchr("-./%", before) && (is_used || (at[length] != '=' && !is_private(at, length))))
        add_word(&named.variables, at, length);
    return length;
}

/* A network is named by one of its hosts. */
static size_t take_address(const char *at)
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
    add_word(&named.addresses, text, strlen(text));
    return strlen(word);
}

static void take_port(const char *at, char before)
{
    size_t length = strspn(at, DIGITS);
    long port = strtol(at, NULL, 10);
    if (length && length == strspn(at, IN_NAMES ".") && *at != '0' && port < 65536 &&
        port != WORLD_UID && (port > 1023 || before == ':'))
        add_word(&named.ports, at, length);
}

/* Only the variables that the network payloads obey, so that what they name is tried as a proxy. */
static bool names_proxy(const char *text, const char *ending)
{
    const char *start = ending;
    while (start > text && strchr(IN_NAMES, start[-1]))
        start--;
    return strncasecmp(start, "http_proxy=", 11) == 0 ||
           strncasecmp(start, "https_proxy=", 12) == 0 || strncasecmp(start, "all_proxy=", 10) == 0;
}

void named_take_proxies(const char *text)
{
    for (const char *at = text; (at = strcasestr(at, "_proxy=")); at++) {
        if (!names_proxy(text, at))
            continue;
        const char *end = at + strcspn(at, " \t\n\"'");
        const char *host = memrchr(at, '@', (size_t)(end - at));
        const char *scheme = memmem(at, (size_t)(end - at), "://", 3);
        host = host ? host + 1 : scheme ? scheme + 3 : strchr(at, '=') + 1;
        AUTO_FREE char *place = must(strndup(host, strcspn(host, "/ \t\n\"'")));
        bool is_local = text_starts(place, "localhost:");
        texts_add(&sweeping.arena, &named.proxies,
                  arena_format(&sweeping.arena, "tcp:%s%s", is_local ? "127.0.0.1" : "",
                               place + (is_local ? strlen("localhost") : 0)));
    }
}

void named_take(const char *text, bool is_launchers)
{
    named_take_proxies(text);
    for (const char *at = text; *at;) {
        char before = (char)(at == text ? ' ' : at[-1]);
        size_t taken = take_path(at, before, is_launchers);
        taken = taken ? taken : take_address(at);
        if (!taken)
            take_port(at, before);
        taken = taken ? taken : take_variable(at, before);
        at += taken ? taken : 1;
    }
}

void named_take_file(const char *path)
{
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    if (!read_small(path, &text) || strlen(buffer_text(&text)) != text.size)
        return;
    named_take(buffer_text(&text), true);
    for (enum sweep sweep = SWEEP_CREDENTIALS; text.overflowed && sweep < SWEEP_COUNT; sweep++)
        uncovered_add(sweeping.sweepers[sweep], "%s is too long to find all that it names", path);
}
