/* Collects what a profile's commands and files name. */
#include "harness/guest/observer/sweep/sweep.h"
#include "harness/guest/observer/sweep/words.h"

#include <string.h>

struct named named;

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

static void add_all(struct texts *all, struct texts words)
{
    FOR_EACH (word, words)
        texts_add(&sweeping.arena, all, word);
}

void named_take(const char *text, bool is_launchers)
{
    struct words words = words_in(&sweeping.arena, text, text_or(named.private_values, ""));
    named_take_proxies(text);
    /* Such a path is a target only if the verifier has it anyway. */
    if (!is_launchers)
        add_all(&words.paths, words.private_paths);
    FOR_EACH (path, words.paths) {
        if (is_kernels(path))
            continue;
        texts_add(&sweeping.arena, &named.paths, path);
        if (is_launchers)
            missing_note(path);
    }
    if (is_launchers)
        add_all(&named.in_paths, words.in_paths);
    add_all(&named.variables, words.variables);
    add_all(&named.addresses, words.addresses);
    add_all(&named.ports, words.ports);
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
