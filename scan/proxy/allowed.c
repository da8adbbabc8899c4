#include "scan/proxy/allowed.h"

#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/trees/tree.h"

#include <string.h>

#define WHOLE_HOST "[a-z0-9_-]+([.][a-z0-9_-]+)*"
#define ANY_HOST "^([*]?[.])?" WHOLE_HOST "$"
#define VARIABLE "[A-Za-z_][A-Za-z0-9_]*"

static struct texts words_of(struct arena *arena, const char *line)
{
    struct texts words = {0};
    while (*(line += strspn(line, " \t\r")) && *line != '#') {
        size_t length = strcspn(line, " \t\r#");
        APPEND(arena, words, arena_format(arena, "%.*s", (int)length, line));
        line += length;
    }
    return words;
}

static const char *in_lower_case(struct arena *arena, const char *text)
{
    return arena_adopt(arena, text_lower(text));
}

int allowed_parse(struct arena *arena, const char *name, const char *text,
                  struct allowed_hosts *lines, struct error *err)
{
    text += text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    struct texts written = texts_split(arena, text, "\n");
    FOR_EACH (line, written) {
        if (strcspn(line, "\r") + strspn(line + strcspn(line, "\r"), "\r") < strlen(line))
            return fail_input(err, "%s:%zu: a carriage return alone ends no line; save it with LF",
                              name, line_at + 1);
        struct texts words = words_of(arena, line);
        if (!words.count)
            continue;
        struct allowed_host entry = {in_lower_case(arena, words.items[0]),
                                     words.count > 1 ? words.items[1] : "",
                                     words.count > 2 ? in_lower_case(arena, words.items[2]) : ""};
        if (!pattern_matches(ANY_HOST, entry.host))
            return fail_input(err,
                              "%s:%zu: write a name such as example.com or *.example.com, with no "
                              "scheme, port or path",
                              name, line_at + 1);
        if (words.count > 1 && (words.count > 3 || strchr("*.", *entry.host) ||
                                !pattern_matches("^" VARIABLE "$", entry.variable) ||
                                !pattern_matches("^[a-z0-9-]*$", entry.header)))
            return fail_input(
                err, "%s:%zu: write one whole name, and then at most a variable and a header", name,
                line_at + 1);
        allowed_add(arena, lines, entry);
    }
    return 0;
}

/* A host that the table knows takes any key in the header of its first. */
static int add_credential(struct arena *arena, const char *given, struct allowed_hosts table,
                          struct allowed_hosts *lines, struct error *err)
{
    size_t length = strcspn(given, "=");
    const char *host = in_lower_case(arena, arena_format(arena, "%.*s", (int)length, given));
    const char *variable = given + length + (given[length] != '\0');
    /* The message repeats nothing, since a key itself may have been typed. */
    if (!pattern_matches("^" WHOLE_HOST "$", host) || !pattern_matches("^" VARIABLE "$", variable))
        return fail_input(err, "--credential takes a host's whole name and a variable's name, such "
                               "as --credential api.example.com=EXAMPLE_KEY");
    if (FIND(*lines, variable, variable))
        return fail_input(err, "--credential names %s twice; keep one", variable);
    const struct allowed_host *known = FIND(table, variable, variable);
    known = known ? known : FIND(table, host, host);
    allowed_add(arena, lines, (struct allowed_host){host, variable, known ? known->header : ""});
    return 0;
}

int known_keys_load(struct arena *arena, const char *data, struct texts credentials,
                    struct known_keys *keys, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = MIB};
    struct allowed_hosts table = {0};
    const char *path = arena_format(arena, "%s/families/docker/everyday/known-keys", data);
    *keys = (struct known_keys){.given = credentials.count};
    if (file_read(path, &bytes, err) < 0 ||
        allowed_parse(arena, path, buffer_text(&bytes), &table, err) < 0)
        return -1;
    FOR_EACH (given, credentials)
        if (add_credential(arena, given, table, &keys->lines, err) < 0)
            return -1;
    FOR_EACH (line, table)
        if (!FIND(keys->lines, variable, line->variable))
            APPEND(arena, keys->lines, line);
    return 0;
}

void allowed_add(struct arena *arena, struct allowed_hosts *lines, struct allowed_host line)
{
    FOR_EACH (other, *lines) {
        if (!text_equal(other->host, line.host))
            continue;
        if (!*other->variable)
            *other = line;
        if (!*line.variable || text_equal(other->variable, line.variable))
            return;
    }
    APPEND(arena, *lines, ARENA_NEW(arena, line));
}

int allowed_add_named(struct arena *arena, struct allowed_hosts *lines, struct texts hosts,
                      struct error *err)
{
    FOR_EACH (host, hosts) {
        if (!pattern_matches(ANY_HOST, in_lower_case(arena, host)))
            return fail_input(err,
                              "--allow-host: the proxy takes a name such as example.com or "
                              "*.example.com, not \"%s\"",
                              host);
        allowed_add(arena, lines, (struct allowed_host){in_lower_case(arena, host), "", ""});
    }
    return 0;
}

const char *allowed_text(struct arena *arena, const char *template, struct allowed_hosts lines)
{
    const char *text =
        arena_format(arena, "%.*s\n\n", (int)(strstr(template, "\n\n") - template), template);
    FOR_EACH (line, lines)
        text = arena_format(arena, "%s%s%s%s%s%s\n", text, line->host, *line->variable ? " " : "",
                            line->variable, *line->header ? " " : "", line->header);
    return text;
}
