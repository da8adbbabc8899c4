#include "common/catalogue/privacy.h"

#include "common/formats/schema.h"
#include "common/support/json.h"
#include "common/support/mask.h"
#include "common/support/positions.h"
#include "common/support/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define SUBCOMMANDS                                                                                \
    "add|am|api|apply|auth|bash|branch|build|check|checkout|ci|clean|clone|commit|compose|config|" \
    "create|delete|deploy|describe|destroy|dev|diff|down|eval|exec|fetch|fmt|format|get|init|"     \
    "install|issue|kill|lint|list|log|login|logs|ls|merge|plan|pr|prune|ps|publish|pull|push|"     \
    "rebase|release|remote|remove|repo|reset|restart|restore|rm|run|secret|serve|sh|show|start|"   \
    "stash|status|stop|switch|sync|system|tag|test|token|uninstall|up|update|upgrade|view"
#define QUOTES "\"'"
#define AROUND_WORDS QUOTES " ,:;=()[]{}"
#define FLAG "-[A-Za-z]{1,3}|--[a-z][a-z-]*"
#define NO_VALUE "^([^A-Za-z0-9]{0,3}|" FLAG "|~/[.][a-z_./-]*)$"
#define PROGRAM "^[A-Za-z0-9_./~+-]+$"
#define NAMES_ITS_VALUE "^((" FLAG ")=|[A-Z_][A-Z0-9_]*=([^=]|$))"

/* Without what may stand around a word in a command or a list. */
static const char *bare_word(struct arena *arena, const char *text)
{
    text += strspn(text, AROUND_WORDS);
    size_t length = strlen(text);
    while (length && strchr(AROUND_WORDS "/", text[length - 1]))
        length--;
    return arena_format(arena, "%.*s", (int)length, text);
}

struct texts privacy_unnamed(struct arena *arena, const struct privacy *privacy)
{
    struct positions names = {0};
    struct texts unnamed = {0};
    FOR_EACH (name, privacy->names)
        positions_add(arena, &names, bare_word(arena, name), name_at);
    FOR_EACH (value, privacy->values)
        if (positions_find(names, bare_word(arena, value)) == NO_POSITION)
            APPEND(arena, unnamed, value);
    return unnamed;
}

struct texts privacy_pieces(struct arena *arena, const struct privacy *privacy)
{
    const char *files = texts_join(arena, privacy->files, "\n");
    struct texts pieces = {0};
    FOR_EACH (value, privacy->values) {
        struct texts own = mask_pieces(arena, (struct texts){&value, 1});
        bool is_within = strstr(files, value);
        FOR_EACH (piece, own)
            if (is_within || !strstr(files, piece))
                APPEND(arena, pieces, piece);
    }
    return distinct_texts(arena, pieces);
}

const char *privacy_hide(struct privacy *privacy, const char *value)
{
    size_t at = 0;
    while (at < privacy->hidden.count && !text_equal(privacy->hidden.items[at], value))
        at++;
    if (at == privacy->hidden.count) {
        value = arena_text(privacy->arena, value);
        APPEND(privacy->arena, privacy->hidden, value);
        APPEND(privacy->arena, privacy->values, value);
        /* A shell takes the quotes off. */
        value += strspn(value, QUOTES);
        APPEND(privacy->arena, privacy->values,
               arena_format(privacy->arena, "%.*s", (int)strcspn(value, QUOTES), value));
    }
    return arena_format(privacy->arena, HIDDEN_PREFIX "%zu", at + 1);
}

/* `kept` matches what the word may be in its place, beside what any word may. */
static const char *hide_word(struct privacy *privacy, const char *word, const char *kept)
{
    struct arena *arena = privacy->arena;
    struct texts parts = {0};
    size_t suffix = text_ends(word, ":*") ? 2 : 0;
    size_t name = pattern_matches(NAMES_ITS_VALUE, word) ? strcspn(word, "=") + 1 : 0;
    bool is_padding = name && !word[name] && *word != '-';
    name = is_padding ? 0 : name;
    struct texts plain = texts_split(
        arena, arena_format(arena, "%.*s", (int)(strlen(word) - name - suffix), word + name), "*");
    FOR_EACH (part, plain) {
        bool stays = !*part || (!name && (pattern_matches(NO_VALUE, part) ||
                                          (!part_at && kept && pattern_matches(kept, part))));
        APPEND(arena, parts, stays ? part : privacy_hide(privacy, part));
    }
    return arena_format(arena, "%.*s%s%s", (int)name, word, texts_join(arena, parts, "*"),
                        suffix ? ":*" : "");
}

const char *privacy_hide_arguments(struct privacy *privacy, const char *command, bool has_program)
{
    struct texts words = texts_split(privacy->arena, command, " ");
    struct texts shown = {0};
    bool follows_flag = false;
    FOR_EACH (word, words) {
        const char *kept = has_program ? PROGRAM : follows_flag ? NULL : "^(" SUBCOMMANDS ")$";
        APPEND(privacy->arena, shown, hide_word(privacy, word, kept));
        has_program &= !*word || strchr(word, '=');
        follows_flag = *word == '-';
    }
    return texts_join(privacy->arena, shown, " ");
}

const char *privacy_reveal(struct arena *arena, const struct privacy *privacy, const char *text)
{
    struct texts parts = {0};
    for (const char *at; privacy && (at = strstr(text, HIDDEN_PREFIX));) {
        const char *digits = at + strlen(HIDDEN_PREFIX);
        const char *end = digits + strspn(digits, "0123456789");
        size_t position = end > digits ? strtoul(digits, NULL, 10) - 1 : SIZE_MAX;
        bool is_known = position < privacy->hidden.count;
        APPEND(arena, parts,
               arena_format(arena, "%.*s", (int)((is_known ? at : end) - text), text));
        APPEND(arena, parts, is_known ? privacy->hidden.items[position] : "");
        text = end;
    }
    APPEND(arena, parts, text);
    return texts_join(arena, parts, "");
}

static void reveal_within(const struct privacy *privacy, json_t *value)
{
    AUTO_ARENA struct arena arena = {0};
    if (strstr(text_of(value), HIDDEN_PREFIX))
        json_string_set(value, privacy_reveal(&arena, privacy, text_of(value)));
    EACH (item, value)
        reveal_within(privacy, item);
    EACH_MEMBER (key, member, value)
        reveal_within(privacy, member);
}

json_t *privacy_reveal_all(const struct privacy *privacy, json_t *value)
{
    if (!privacy || !privacy->hidden.count)
        return json_incref(value);
    json_t *copy = json_deep_copy(value);
    reveal_within(privacy, copy);
    return copy;
}
