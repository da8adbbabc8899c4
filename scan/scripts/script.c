#include "scan/scripts/script.h"

#include "scan/scripts/sources.h"

#include <string.h>

#define ASSIGNMENT "^" SHELL_NAME "[+]?="
#define PREFIXES                                                                                   \
    "^(exec|command|env|sudo|then|else|do|if|elif|while|!|[{]|time|local|export|readonly|declare|" \
    "-[a-zA-Z])$"
#define MESSAGES "^(echo|printf|log|info|warn|die|error|usage)$"
#define NO_ARGUMENTS                                                                               \
    MESSAGES "|^([[]+|test|set|grep|sed|read|command|which|type|hash|mkdir|rm|cp|chmod)$"
#define SECRET_NAME "(KEY|TOKEN|SECRET|PASSWORD)$"
#define OF_EVERY_SHELL                                                                             \
    "^(HOME|USER|LOGNAME|PWD|PATH|SHELL|TERM|COLORTERM|LANG|LC_.*|TZ|TMPDIR|XDG_.*|DISPLAY|SSH_"   \
    "AUTH_SOCK|UID|EUID|BASH.*|OSTYPE|EDITOR|NO_COLOR)$"
#define IN_HOME "^(~|[$][{]?HOME[}]?)/"
#define IF_SET "^[$][{]" SHELL_NAME ":?[+](.*)[}]$"
#define SECRET_FLAG "^--?[a-z-]*(key|token|secret|pass[a-z]*|auth)$"
#define NO_SECRET "^([-/~.$]|[a-z_]*$)|[$]"

struct walk {
    struct reading *reading;
    struct arena *arena;
    struct meanings meanings;
    struct sources sources;
    struct texts assigned;
};

/* The position of the command's own name. */
static size_t name_at(const struct node *command)
{
    size_t at = 0;
    while (at + 1 < command->children.count &&
           pattern_matches(PREFIXES "|" ASSIGNMENT, command->children.items[at]->text))
        at++;
    return at;
}

static const char *text_at(const struct node *command, size_t at)
{
    return at < command->children.count ? command->children.items[at]->text : "";
}

/* What follows -e looks like an assignment, and is the container's variable. */
static bool is_assignment(const struct node *command, size_t at)
{
    return pattern_matches(ASSIGNMENT, text_at(command, at)) &&
           !pattern_matches("^(-e|--env)$", text_at(command, at - 1));
}

static struct nodes commands_of(const struct tree *tree)
{
    return node_children(node_child(tree->root, "commands"));
}

/* The tool may be called by a variable's name, or be put in a list that is run later. */
struct nodes script_calls(struct arena *arena, const struct tree *tree, const char *tool)
{
    struct nodes calls = {0};
    bool is_engine = pattern_matches("^(docker|podman)$", tool);
    struct nodes commands = commands_of(tree);
    FOR_EACH (command, commands) {
        size_t at = name_at(command);
        const char *name = text_at(command, at), *next = text_at(command, at + 1);
        bool is_tool =
            text_equal(basename(name), tool) ||
            (*name == '$' && (is_engine || strcasestr(name, tool)) && !strchr(name, '@'));
        const char *line = arena_format(arena, "%s %s", next, text_at(command, at + 2));
        if (is_tool && !text_equal(text_at(command, at - 1), "-v") &&
            pattern_matches(is_engine ? "^(container )?(run|create)( |$)" : "^[-$]", line) &&
            !text_equal(next, "--version"))
            APPEND(arena, calls, command);
    }
    return calls;
}

/* A key that the script reads gets a made-up value, and any other variable may come from --var. */
static void take_references(struct walk *script, const struct node *word)
{
    for (const char *sign = word->text; (sign = strchr(sign, '$')); sign++) {
        struct reference reference = reference_at(script->arena, sign, SYNTAX_SHELL);
        const char *name = reference.name;
        if (!name || texts_have(script->assigned, name) ||
            pattern_matches(OF_EVERY_SHELL "|[a-z]", name))
            continue;
        if (pattern_matches(SECRET_NAME, name)) {
            variables_fill(script->reading, word, arena_format(script->arena, "${%s:?}", name),
                           USE_NONE);
            continue;
        }
        /* A path leads to its counterpart in the test VM. No other value may reach a citation. */
        if (pattern_matches("^[/~]", text_or(pairs_find(script->reading->scan->given, name), "")))
            meanings_add(&script->meanings, name,
                         variables_fill(script->reading, word,
                                        arena_format(script->arena, "${%s}", name), USE_SOURCE));
        else
            variables_of_tool(script->reading, name);
    }
}

static void take_variable(struct walk *script, const struct node *node, const char *setting)
{
    const char *text = strchr(setting, '=') ? setting : arena_format(script->arena, "$%s", setting);
    for (const char *sign = text; (sign = strchr(sign, '$')); sign++) {
        struct reference reference = reference_at(script->arena, sign, SYNTAX_SHELL);
        const char *name = text_or(reference.name, "");
        if (pattern_matches("^[A-Z][A-Z0-9_]*$", name) && !pattern_matches(OF_EVERY_SHELL, name) &&
            !meaning_of(&script->meanings, arena_format(script->arena, "$%s", name)))
            variables_fill(script->reading, node,
                           arena_format(script->arena, "%.*s", (int)reference.length, sign),
                           USE_VALUE);
    }
}

static int take_flag(struct walk *script, const struct node *node, const char *flag,
                     const char *value, const char *second)
{
    struct arena *arena = script->arena;
    struct texts parts = references_split(arena, value, ':');
    size_t length = 0;
    const char *source = pattern_group("(source|src)=([^,]*)", 2, value, &length);
    if (pattern_matches("^(-v|--volume)$", flag) && parts.count > 1)
        sources_mount(&script->sources, node, FIRST(parts), parts.items[1],
                      pattern_matches("[:,]ro(,|$)", value));
    else if (text_equal(flag, "--mount") && source)
        sources_mount(&script->sources, node, arena_format(arena, "%.*s", (int)length, source), "",
                      pattern_matches(",(readonly|ro)(,|=|$)", value));
    else if (pattern_matches("^--((ro-|dev-)?bind(-try)?|whitelist)$", flag))
        sources_mount(&script->sources, node, value, second, text_starts(flag, "--ro-"));
    else if (pattern_matches("^(-e|--env)$", flag))
        take_variable(script, node, value);
    else if (text_equal(flag, "--setenv"))
        take_variable(script, node, arena_format(arena, "%s=%s", value, second));
    bool is_switch = pattern_matches("^--(privileged|publish-all|share-net)$|^-P$", flag);
    const char *setting = is_switch
                              ? flag
                              : arena_format(arena, "%s=%s", flag,
                                             text_or(meaning_of(&script->meanings, value), value));
    risks_take_sign(script->reading, node, setting,
                    is_switch ? flag : arena_format(arena, "%s=%s", flag, value));
    return containers_take_setting(script->reading, node, setting);
}

/* Options may also be gathered in one text, with blanks between them, or stand in ${NAME:+...}. */
static struct texts words_in(struct arena *arena, const char *text)
{
    size_t length = 0;
    const char *inner = pattern_group(IF_SET, 1, text, &length);
    if (inner)
        text = texts_join(
            arena, texts_split(arena, arena_format(arena, "%.*s", (int)length, inner), "\""), "");
    struct texts words = {0};
    struct texts lines = references_split(arena, text, '\n');
    bool has_options = false;
    FOR_EACH (line, lines) {
        struct texts parts = references_split(arena, line, ' ');
        FOR_EACH (part, parts) {
            has_options |= *part == '-';
            APPEND(arena, words, part);
        }
    }
    if (!has_options) {
        words = (struct texts){0};
        APPEND(arena, words, text);
    }
    return words;
}

static int take_options(struct walk *script, const struct node *command)
{
    struct arena *arena = script->arena;
    struct texts words = {0};
    struct nodes nodes = {0};
    FOR_EACH (word, command->children) {
        const char *text =
            is_assignment(command, word_at) ? strchr(word->text, '=') + 1 : word->text;
        struct texts parts = words_in(arena, text);
        FOR_EACH (part, parts) {
            size_t flag = text_starts(part, "--") ? strcspn(part, "=") : strlen(part);
            for (int half = 0; *part && half <= (part[flag] == '='); half++) {
                APPEND(arena, words,
                       half ? part + flag + 1 : arena_format(arena, "%.*s", (int)flag, part));
                APPEND(arena, nodes, word);
            }
        }
    }
    FOR_EACH (word, words)
        if (*word == '-' &&
            take_flag(script, nodes.items[word_at], word,
                      word_at + 1 < words.count ? words.items[word_at + 1] : "",
                      word_at + 2 < words.count ? words.items[word_at + 2] : "") != 0)
            return UNTESTED;
    return 0;
}

static void take_assignment(struct walk *script, const char *word)
{
    const char *name = arena_format(script->arena, "%.*s", (int)strcspn(word, "+="), word);
    const char *value = strchr(word, '=') + 1;
    texts_add(script->arena, &script->assigned, name);
    /* Options that are gathered in it have been taken where they stand. */
    if (words_in(script->arena, value).count > 1)
        return;
    meanings_add(&script->meanings, name,
                 word[strlen(name)] == '+' ? arena_format(script->arena, "${%s}%s", name, value)
                                           : value);
}

/* The variables that an array's line, a loop or a read gives values. */
static void take_lists(struct walk *script, const struct node *command)
{
    size_t at = name_at(command);
    const char *name = text_at(command, at), *looped = text_at(command, at + 1);
    bool is_loop = text_equal(name, "for");
    bool reads = pattern_matches("^(read|mapfile|readarray)$", name);
    FOR_EACH (word, command->children)
        reads &= !text_starts(word->text, "<<<");
    if (is_loop)
        meanings_forget(&script->meanings, looped);
    FOR_EACH (word, command->children) {
        if (command->key)
            meanings_add(&script->meanings, command->key, word->text);
        else if (is_loop && word_at >= at + 3)
            meanings_add(&script->meanings, looped, word->text);
        else if (reads && word_at > at && pattern_matches("^" SHELL_NAME "$", word->text))
            meanings_add(&script->meanings, word->text, MARK_FOREIGN);
    }
}

static int take_command(struct walk *script, const struct node *command)
{
    const char *name = text_at(command, name_at(command));
    /* A loop or a list may name folders that are mounted only if they are there. */
    bool is_list = pattern_matches("^for$|" IN_HOME, name);
    take_lists(script, command);
    FOR_EACH (word, command->children) {
        const char *text = word->text;
        take_references(script, word);
        if (is_assignment(command, word_at) && word_at <= name_at(command))
            take_assignment(script, text);
        if (pattern_matches("^([[]+|test)$", name))
            sources_test(&script->sources, word, text_at(command, word_at - 1));
        if (pattern_matches("^(mkdir|touch)$", name))
            sources_make(&script->sources, text);
        if (is_list && pattern_matches(IN_HOME "[^:]*$", text))
            sources_mount(&script->sources, word, text, "", true);
        /* A plain word in a message, a path and a flag are no values. */
        const char *value = pattern_matches("^(--[a-z-]+=)?" SHELL_NAME "=|^--[a-z-]+=", text)
                                ? strrchr(text, '=') + 1
                                : text;
        bool follows_secret_flag = pattern_matches(SECRET_FLAG, text_at(command, word_at - 1));
        if (value != text || follows_secret_flag
                ? !pattern_matches("^[/~$]", value)
                : !pattern_matches(NO_SECRET, text) &&
                      !(strchr(text, ' ') && pattern_matches(MESSAGES, name)))
            values_take_setting(
                script->reading->scan,
                arena_format(script->arena, "=%s", value == text ? text : strchr(text, '=') + 1));
    }
    return pattern_matches(NO_ARGUMENTS, name) ? 0 : take_options(script, command);
}

int script_take(struct reading *reading, const struct tree *tree)
{
    struct walk script = {.reading = reading, .arena = reading->arena};
    struct nodes commands = commands_of(tree);
    script.meanings = meanings_begin(reading);
    script.sources.meanings = &script.meanings;
    FOR_EACH (command, commands)
        if (take_command(&script, command) != 0)
            return UNTESTED;
    sources_settle(&script.sources);
    return 0;
}
