#include "common/catalogue/redact.h"

#include "common/catalogue/profile_loader.h"
#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MARK "REDACTED"
#define SECRET_NAME                                                                                \
    "(secret|token|passw(or)?d|passphrase|_pass|cookie|credentials?|auth|(api|access|private|"     \
    "secret)[_-]?key|"                                                                             \
    "_key|key-data)"
#define ASSIGNED "[\"']?[ \t]*[:=][ \t]*"

#define PLACEHOLDER "[{][A-Za-z_]+[}]"
/* A map, a template's variable, or a path from a placeholder. */
#define BRACED "^([{]([{]|[A-Za-z_]+[:,])|" PLACEHOLDER "/)"

/* A value that starts with $ or / is a variable or a path. */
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
    {"value of a secret name", SECRET_NAME ASSIGNED "\"([^\"$/\n]([^\"\\\n]|\\\\.)*)\"", 4},
    {"value of a secret name", SECRET_NAME ASSIGNED "'([^'$/\n][^'\n]*)'", 4},
    {"value of a secret name", SECRET_NAME ASSIGNED "([^\"'$/[[:space:]][^\"'[:space:]]{5,})", 4},
    {"value of a secret name",
     SECRET_NAME "[\"']?,?[[:space:]]+\"?value" ASSIGNED
                 "[\"']?([^\"'$/|>[:space:]]([{][^\"'}\r\n]*[}]|[^\"'}\r\n])*)",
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
    return pattern_matches("^[A-Z]+_API_KEY\\>|" BRACED, value) || text_starts(value, MARK) ||
           text_starts(value, HIDDEN_PREFIX) || text_starts(value, "false") ||
           text_starts(value, "true,");
}

struct hiding {
    struct privacy *privacy; /* null for a mark in place of a stand-in */
    json_t *settings;        /* null where no placeholder is filled */
    struct texts *shown;     /* each text without its secrets */
};

static bool suite_fills(const char *placeholder)
{
    json_auto_t *bare = pack_value("{s:s, s:{}}", "launch", placeholder, "settings");
    AUTO_FREE char *filled = profile_script(bare, "launch", "", false);
    return !text_equal(filled, placeholder);
}

/* A placeholder has yet to be filled, so it stays between stand-ins. A setting that fills one is
 * part of the secret. */
static const char *hide_around(struct arena *arena, struct privacy *privacy, json_t *settings,
                               const char *value)
{
    struct texts parts = {0};
    for (const char *at = value; (at = pattern_start(PLACEHOLDER, at)); at++) {
        int length = (int)strcspn(at, "}") + 1;
        const char *placeholder = arena_format(arena, "%.*s", length, at);
        json_t *setting = json_object_getn(settings, at + 1, (size_t)length - 2);
        if ((at > value && at[-1] == '$') || (!setting && !suite_fills(placeholder)))
            continue;
        if (!strchr("/~$", *text_of(setting)) && !is_harmless(text_of(setting)))
            json_string_set(setting, hide_around(arena, privacy, NULL, text_of(setting)));
        if (at > value)
            APPEND(arena, parts,
                   privacy_hide(privacy, arena_format(arena, "%.*s", (int)(at - value), value)));
        APPEND(arena, parts, placeholder);
        value = at + length;
    }
    if (*value)
        APPEND(arena, parts, privacy_hide(privacy, value));
    return texts_join(arena, parts, "");
}

static char *redact_shape(struct arena *arena, const char *text, size_t shape,
                          struct redactions *found, struct hiding hiding)
{
    char *result = NULL;
    size_t size = 0, length = 0;
    FILE *out = must(open_memstream(&result, &size));
    long long line = 1;
    for (const char *start;
         (start = pattern_group(shapes[shape].pattern, shapes[shape].group, text, &length));) {
        /* An earlier shape may have hidden a part of it. */
        const char *value =
            privacy_reveal(arena, hiding.privacy, arena_format(arena, "%.*s", (int)length, start));
        bool secret = !is_harmless(start) &&
                      (hiding.settings || !pattern_matches("^" PLACEHOLDER "$", value));
        /* A map may have a secret in it. */
        const char *end = start + (!secret && *start == '{' ? 1 : length);
        fwrite(text, 1, (size_t)((secret ? start : end) - text), out);
        if (secret) {
            APPEND(arena, *found,
                   ARENA_NEW(arena, (struct redaction){line + count_lines(text, start),
                                                       shapes[shape].kind}));
            fputs(hiding.settings  ? hide_around(arena, hiding.privacy, hiding.settings, value)
                  : hiding.privacy ? privacy_hide(hiding.privacy, value)
                                   : MARK,
                  out);
            for (long long left = hiding.privacy ? 0 : count_lines(start, end); left; left--)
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
                                 struct hiding hiding)
{
    for (size_t shape = 0; shape < COUNT(shapes); shape++)
        text = arena_adopt(arena, redact_shape(arena, text, shape, found, hiding));
    if (hiding.shown)
        APPEND(arena, *hiding.shown, text);
    return text;
}

const char *redact(struct arena *arena, const char *text, struct redactions *found)
{
    return redact_shapes(arena, text, found, (struct hiding){0});
}

static void hide_within(struct arena *arena, struct hiding hiding, json_t *value)
{
    struct redactions found = {0};
    const char *text = arena_text(arena, text_of(value));
    const char *hidden = *text ? redact_shapes(arena, text, &found, hiding) : "";
    if (found.count)
        json_string_set(value, hidden);
    EACH (item, value)
        hide_within(arena, hiding, item);
    EACH_MEMBER (key, member, value)
        hide_within(arena, hiding, member);
}

static bool is_in_words(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_./-", letter));
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !is_in_words(at[-1])) && !is_in_words(at[strlen(word)]))
            return true;
    return false;
}

void redact_profile(struct privacy *privacy, json_t *profile)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts shown = {0};
    json_auto_t *none = json_object();
    json_t *settings = get_member(profile, "settings");
    EACH_MEMBER (key, value, profile)
        if (!pattern_matches("^(id|files|advice|intended|agent|accepts|scanned)$", key))
            hide_within(&arena, (struct hiding){privacy, settings ? settings : none, &shown},
                        value);
    /* Its files go in as they are, and what comes out is masked. */
    EACH_MEMBER (target, file, get_member(profile, "files")) {
        AUTO_BUFFER struct buffer bytes = {.limit = MIB};
        struct error unread;
        if (file_read(get_text(file, "source"), &bytes, &unread) == 0)
            redact_shapes(&arena, buffer_text(&bytes), &(struct redactions){0},
                          (struct hiding){privacy, NULL, &shown});
    }
    FOR_EACH (value, privacy->values)
        FOR_EACH (text, shown)
            if (has_word(text, value))
                texts_add(privacy->arena, &privacy->names, value);
}
