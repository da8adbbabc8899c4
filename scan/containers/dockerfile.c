/* Reads a Dockerfile as far as it takes to know what its build is made from. */
#include "scan/containers/containers.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r"
#define KNOWN_ARGUMENTS                                                                            \
    "TARGETPLATFORM=linux/amd64 BUILDPLATFORM=linux/amd64 TARGETOS=linux BUILDOS=linux "           \
    "TARGETARCH=amd64 BUILDARCH=amd64"

struct stage {
    const char *name;
    const char *platform;
    struct texts needs; /* stages and images */
    bool is_needed;
};

struct parsing {
    struct arena *arena;
    struct pairs given, arguments;
    ARRAY(struct stage *) stages;
    struct dockerfile result;
};

/* What is not known stays as it is written. */
static const char *expanded(const struct parsing *parsing, const char *text)
{
    struct arena *arena = parsing->arena;
    const char *sign = strchr(text, '$');
    if (!sign)
        return text;
    struct reference reference = reference_at(arena, sign, SYNTAX_YAML);
    const char *value = reference.name ? pairs_find(parsing->arguments, reference.name) : NULL;
    bool is_set = *text_or(value, "");
    value = reference.replacement           ? (is_set ? reference.replacement : "")
            : !is_set && reference.fallback ? reference.fallback
                                            : value;
    return value ? arena_format(arena, "%.*s%s%s", (int)(sign - text), text, value,
                                expanded(parsing, sign + reference.length))
                 : text;
}

static struct texts words_of(struct arena *arena, const char *line)
{
    struct texts all = texts_split(arena, line, BLANKS "\"'"), words = {0};
    FOR_EACH (word, all)
        if (*word)
            APPEND(arena, words, word);
    return words;
}

static const char *first_word(struct arena *arena, const char *line)
{
    struct texts words = words_of(arena, line);
    return text_or(FIRST(words), "");
}

static void take_arguments(struct parsing *parsing, const char *line)
{
    struct arena *arena = parsing->arena;
    struct texts settings = texts_split(arena, line, BLANKS);
    FOR_EACH (setting, settings) {
        const char *name = arena_format(arena, "%.*s", (int)strcspn(setting, "="), setting);
        const char *own = texts_join(
            arena, words_of(arena, setting + strlen(name) + (setting[strlen(name)] == '=')), "");
        const char *given = pairs_find(parsing->given, name);
        if (given || *own || !pairs_find(parsing->arguments, name))
            pairs_set(arena, &parsing->arguments, name, given ? given : expanded(parsing, own));
    }
}

static void take_stage(struct parsing *parsing, struct texts words)
{
    struct arena *arena = parsing->arena;
    struct stage *stage = ARENA_NEW(arena, (struct stage){.name = "", .platform = ""});
    FOR_EACH (word, words) {
        if (text_starts(word, "--platform="))
            stage->platform = expanded(parsing, strchr(word, '=') + 1);
        else if (word_at && !stage->needs.count)
            APPEND(arena, stage->needs, expanded(parsing, word));
        else if (word_at && strcasecmp(words.items[word_at - 1], "as") == 0)
            stage->name = word;
    }
    APPEND(arena, parsing->stages, stage);
}

static void add_source(struct parsing *parsing, const char *source)
{
    const char *pattern = path_from(parsing->arena, "/", source) + 1;
    parsing->result.takes_all |= !*pattern || pattern_matches("[$]|[*][*]", pattern);
    texts_add(parsing->arena, &parsing->result.sources, pattern);
}

static void take_copy(struct parsing *parsing, struct stage *stage, struct texts words)
{
    for (size_t at = 1; at + 1 < words.count; at++) {
        const char *word = words.items[at];
        if (text_starts(word, "--from=")) {
            APPEND(parsing->arena, stage->needs, expanded(parsing, strchr(word, '=') + 1));
            return;
        }
        /* The list form may have blanks within its names. */
        parsing->result.takes_all |= *word == '[' || strchr(word, '\\');
        if (!pattern_matches("^(--|<<|[a-z]+://|git@)", word))
            add_source(parsing, word);
    }
}

static void take_mounts(struct parsing *parsing, struct stage *stage, struct texts words)
{
    for (size_t at = 1; at < words.count && text_starts(words.items[at], "--"); at++) {
        if (!text_starts(words.items[at], "--mount="))
            continue;
        struct texts options = texts_split(parsing->arena, strchr(words.items[at], '=') + 1, ",");
        const char *source = ".", *from = NULL;
        bool is_bind = true;
        FOR_EACH (option, options) {
            const char *value = strchr(option, '=') ? strchr(option, '=') + 1 : "";
            source = pattern_matches("^(source|src)=", option) ? value : source;
            from = text_starts(option, "from=") ? value : from;
            is_bind &= !text_starts(option, "type=") || text_equal(value, "bind");
        }
        if (from)
            APPEND(parsing->arena, stage->needs, expanded(parsing, from));
        else if (is_bind)
            add_source(parsing, source);
    }
}

static void take_instruction(struct parsing *parsing, const char *line)
{
    struct texts words = words_of(parsing->arena, line);
    const char *verb = text_or(FIRST(words), "");
    struct stage *stage =
        parsing->stages.count ? parsing->stages.items[parsing->stages.count - 1] : NULL;
    if (strcasecmp(verb, "from") == 0)
        take_stage(parsing, words);
    else if (strcasecmp(verb, "arg") == 0 && !stage)
        take_arguments(parsing, line + strspn(line, BLANKS) + strlen(verb));
    else if (stage && (strcasecmp(verb, "copy") == 0 || strcasecmp(verb, "add") == 0))
        take_copy(parsing, stage, words);
    else if (stage && strcasecmp(verb, "run") == 0)
        take_mounts(parsing, stage, words);
    else if (strcasecmp(verb, "onbuild") == 0)
        parsing->result.takes_all = true;
}

/* The word that ends the here-document which the instruction starts; or null. */
static const char *document_end(struct arena *arena, const char *instruction)
{
    const char *at = pattern_start("[ \t]<<-?[\"']?[A-Za-z_]", instruction);
    at = at ? at + strspn(at, " \t<-\"'") : NULL;
    return at ? arena_format(arena, "%.*s", (int)strcspn(at, BLANKS "\"'>|"), at) : NULL;
}

static void take_lines(struct parsing *parsing, const char *text)
{
    struct arena *arena = parsing->arena;
    struct texts lines = texts_split(arena, text, "\n"), parts = {0};
    const char *awaited = NULL;
    FOR_EACH (line, lines) {
        const char *start = line + strspn(line, BLANKS);
        size_t length = strlen(line);
        while (length && strchr(BLANKS, line[length - 1]))
            length--;
        if (awaited) {
            awaited = text_equal(first_word(arena, line), awaited) ? NULL : awaited;
        } else if (!parsing->stages.count && pattern_matches("^# *syntax *= *[a-z]", start)) {
            APPEND(arena, parsing->result.images, first_word(arena, strchr(start, '=') + 1));
        } else if (*start && *start != '#') {
            bool goes_on = line[length - 1] == '\\';
            APPEND(arena, parts, arena_format(arena, "%.*s", (int)length - goes_on, line));
            if (goes_on)
                continue;
            take_instruction(parsing, texts_join(arena, parts, ""));
            awaited = document_end(arena, texts_join(arena, parts, ""));
            parts = (struct texts){0};
        }
    }
}

/* Among the first `count`; null for an image. */
static struct stage *stage_named(const struct parsing *parsing, const char *name, size_t count)
{
    for (size_t at = 0; at < count; at++)
        if (strcasecmp(parsing->stages.items[at]->name, name) == 0 ||
            text_equal(name, arena_format(parsing->arena, "%zu", at)))
            return parsing->stages.items[at];
    return NULL;
}

/* A name that cannot be told is left to the engine, which pulls it through the relay. */
static void need(struct parsing *parsing, struct stage *stage)
{
    if (stage->is_needed)
        return;
    stage->is_needed = true;
    if (pattern_matches("^linux/(arm|ppc|s390|riscv)", stage->platform))
        parsing->result.platform = stage->platform;
    FOR_EACH (name, stage->needs) {
        struct stage *earlier = stage_named(
            parsing, name, name_at ? parsing->stages.count : POSITION(parsing->stages, stage));
        if (earlier)
            need(parsing, earlier);
        else if (!text_equal(name, "scratch") &&
                 pattern_matches("^[A-Za-z0-9][A-Za-z0-9_./:@-]*$", name))
            texts_add(parsing->arena, &parsing->result.images, name);
    }
}

struct dockerfile dockerfile_read(struct arena *arena, const char *text, struct pairs arguments,
                                  const char *target)
{
    struct parsing parsing = {.arena = arena, .given = arguments};
    take_arguments(&parsing, KNOWN_ARGUMENTS);
    take_lines(&parsing, text + (text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    struct stage *last = *target ? stage_named(&parsing, target, parsing.stages.count)
                         : parsing.stages.count ? parsing.stages.items[parsing.stages.count - 1]
                                                : NULL;
    if (last)
        need(&parsing, last);
    return parsing.result;
}
