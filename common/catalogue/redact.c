#include "common/catalogue/redact.h"

#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MARK "REDACTED"
#define SECRET_NAME                                                                                \
    "(secret|token|passw(or)?d|passphrase|_pass|cookie|credentials?|auth|(api|access|private|"     \
    "secret)[_-]?key|"                                                                             \
    "_key|key-data)"
#define ASSIGNED "[\"']?[ \t]*[:=][ \t]*"

/* A value that starts with $, { or / is a variable, a placeholder or a path. */
static const struct {
    const char *kind, *pattern;
    size_t group; /* the one that holds the secret */
} shapes[] = {
    {"private key", "BEGIN [ A-Z]*PRIVATE KEY[ A-Z]*-----(([^-]|-[^-])+)", 1},
    {"password in a URL", "://[^/:@[:space:]]*:([^/@$[:space:]][^/@[:space:]]*)@", 1},
    {"authorization header", "\\<(bearer|basic) +([a-z0-9._~+/=-]{16,})", 2},
    {"token",
     "\\<((gh[pousr]_|github_pat_|glpat-|npm_|xox[abprs]-|sk-|[sr]k_live_|AIza)[a-z0-9_-]{16,}|"
     "A[KS]IA[a-z0-9]{16}|eyJ[a-z0-9_-]{8,}\\.[a-z0-9_-]+\\.[a-z0-9_-]+)",
     1},
    {"value of a secret name", SECRET_NAME ASSIGNED "\"([^\"${/\n]([^\"\\\n]|\\\\.)*)\"", 4},
    {"value of a secret name", SECRET_NAME ASSIGNED "'([^'${/\n][^'\n]*)'", 4},
    {"value of a secret name", SECRET_NAME ASSIGNED "([^\"'${/[[:space:]][^\"'[:space:]]{5,})", 4},
    {"value of a secret name",
     SECRET_NAME "[\"']?,?[[:space:]]+\"?value" ASSIGNED "[\"']?([^\"'${/|>[:space:]][^\"'}\r\n]*)",
     4},
    {"password",
     "(\\<machine .* password|--[a-z-]*(password|token|secret|api-key)) "
     "+([^$\"'[:space:]-][^[:space:]]+)",
     3},
};

static long long count_lines(const char *from, const char *to)
{
    long long lines = 0;
    for (; from < to; from++)
        lines += *from == '\n';
    return lines;
}

/* Some settings give the name of the variable that has the key. */
static bool is_harmless(const char *value)
{
    return pattern_matches("^[A-Z]+_API_KEY\\>", value) || text_starts(value, MARK) ||
           text_starts(value, HIDDEN_PREFIX) || text_starts(value, "false") ||
           text_starts(value, "true,");
}

static char *redact_shape(struct arena *arena, const char *text, size_t shape,
                          struct redactions *found, struct privacy *privacy)
{
    static regex_t compiled[COUNT(shapes)];
    static bool is_compiled[COUNT(shapes)];
    regmatch_t match[8];
    if (!is_compiled[shape] &&
        regcomp(&compiled[shape], shapes[shape].pattern, REG_EXTENDED | REG_ICASE) != 0)
        abort();
    is_compiled[shape] = true;
    char *result = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&result, &size));
    long long line = 1;
    while (regexec(&compiled[shape], text, COUNT(match), match, 0) == 0) {
        const char *start = text + match[shapes[shape].group].rm_so;
        const char *end = text + match[shapes[shape].group].rm_eo;
        const char *value = arena_format(arena, "%.*s", (int)(end - start), start);
        /* A placeholder has yet to be filled. */
        bool secret = !is_harmless(start) && !(privacy && strchr(value, '{'));
        fwrite(text, 1, (size_t)((secret ? start : end) - text), out);
        if (secret) {
            APPEND(arena, *found,
                   ARENA_NEW(arena, (struct redaction){line + count_lines(text, start),
                                                       shapes[shape].kind}));
            fputs(privacy ? privacy_hide(privacy, value) : MARK, out);
            for (long long left = privacy ? 0 : count_lines(start, end); left; left--)
                fputc('\n', out);
        }
        line += count_lines(text, end);
        text = end;
    }
    fputs(text, out);
    fclose(out);
    return result;
}

static const char *redact_shapes(struct arena *arena, const char *text, struct redactions *found,
                                 struct privacy *privacy)
{
    for (size_t shape = 0; shape < COUNT(shapes); shape++)
        text = arena_adopt(arena, redact_shape(arena, text, shape, found, privacy));
    return text;
}

const char *redact(struct arena *arena, const char *text, struct redactions *found)
{
    return redact_shapes(arena, text, found, NULL);
}

static void hide_within(struct privacy *privacy, json_t *value)
{
    AUTO_ARENA struct arena arena = {0};
    struct redactions found = {0};
    const char *hidden =
        *text_of(value) ? redact_shapes(&arena, text_of(value), &found, privacy) : "";
    if (found.count)
        json_string_set(value, hidden);
    EACH (item, value)
        hide_within(privacy, item);
    EACH_MEMBER (key, member, value)
        hide_within(privacy, member);
}

void redact_profile(struct privacy *privacy, json_t *profile)
{
    EACH_MEMBER (key, value, profile)
        if (!pattern_matches("^(id|files|advice|intended|agent|accepts|scanned)$", key))
            hide_within(privacy, value);
    /* Its files go in as they are, and what comes out is masked. */
    EACH_MEMBER (target, file, get_member(profile, "files")) {
        AUTO_ARENA struct arena arena = {0};
        AUTO_BUFFER struct buffer bytes = {.limit = MIB};
        struct error unread;
        if (file_read(get_text(file, "source"), &bytes, &unread) == 0)
            redact_shapes(&arena, buffer_text(&bytes), &(struct redactions){0}, privacy);
    }
}
