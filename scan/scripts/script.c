#include "scan/scripts/script.h"

#include <string.h>

#define NAME "[A-Za-z_][A-Za-z0-9_]*"
#define ASSIGNMENT "^" NAME "[+]?="
#define PREFIXES                                                                                   \
    "^(exec|command|env|sudo|then|else|do|if|!|[{]|time|local|export|readonly|declare|-[a-zA-Z])$"
#define MESSAGES "^(echo|printf|log|info|warn|die|error|usage)$"
#define NO_ARGUMENTS                                                                               \
    MESSAGES "|^([[]+|test|set|grep|sed|read|command|which|type|hash|mkdir|rm|cp|chmod)$"
#define SECRET_NAME "(KEY|TOKEN|SECRET|PASSWORD)$"
#define OF_EVERY_SHELL                                                                             \
    "^(HOME|USER|LOGNAME|PWD|PATH|SHELL|TERM|COLORTERM|LANG|LC_.*|TZ|TMPDIR|XDG_.*|DISPLAY|SSH_"   \
    "AUTH_SOCK|UID|EUID|BASH.*|OSTYPE|EDITOR|NO_COLOR)$"
#define IN_HOME "^(~|[$][{]?HOME[}]?)/"
#define HERE "^[$][(](pwd|realpath [.]|git rev-parse --show-toplevel)"
#define SECRET_FLAG "^--?[a-z-]*(key|token|secret|pass[a-z]*|auth)$"
#define NO_SECRET "^([-/~.$]|[a-z_]*$)|[$]"

enum { LIST_LIMIT = 8 * KIB };

struct walk {
    struct reading *reading;
    struct arena *arena;
    struct pairs variables; /* those whose values can be told */
    struct texts assigned;
    struct pairs lists; /* an array, or a loop's variable -> its items, one a line */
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

/* Null unless every variable in it is known. */
static const char *expanded(struct walk *script, const char *text, int depth)
{
    struct arena *arena = script->arena;
    const char *sign = strchr(text, '$');
    if (!sign || depth > 8)
        return sign ? NULL : text;
    struct reference reference = reference_at(arena, sign, SYNTAX_SHELL);
    const char *value = reference.name ? pairs_find(script->variables, reference.name) : NULL;
    if (pattern_matches(HERE, sign) && strchr(sign, ')')) {
        value = script->reading->setup->folder;
        reference.length = strcspn(sign, ")") + 1;
    }
    const char *fallback = pattern_matches("^[$][{][0-9]:-", sign)
                               ? arena_format(arena, "%.*s", (int)reference.length - 6, sign + 5)
                               : reference.fallback;
    value = value || !fallback ? value : expanded(script, fallback, depth + 1);
    const char *rest = value ? expanded(script, sign + reference.length, depth + 1) : NULL;
    return rest ? arena_format(arena, "%.*s%s%s", (int)(sign - text), text, value, rest) : NULL;
}

/* What a text stands for, in each round of a loop whose variable it uses. */
static struct texts expansions(struct walk *script, const char *text)
{
    struct arena *arena = script->arena;
    struct texts all = {0};
    for (const char *sign = text; (sign = strchr(sign, '$')); sign++) {
        struct reference reference = reference_at(arena, sign, SYNTAX_SHELL);
        const char *list = reference.name ? pairs_find(script->lists, reference.name) : NULL;
        if (!list)
            continue;
        struct texts items = texts_split(arena, list, "\n");
        FOR_EACH (item, items) {
            const char *one = expanded(script,
                                       arena_format(arena, "%.*s%s%s", (int)(sign - text), text,
                                                    item, sign + reference.length),
                                       0);
            if (one)
                texts_add(arena, &all, one);
        }
    }
    const char *plain = expanded(script, text, 0);
    if (plain)
        texts_add(arena, &all, plain);
    return all;
}

/* Adds the command's words, from `first` on, to the items that `name` has had. */
static void take_list(struct walk *script, const char *name, const struct node *command,
                      size_t first)
{
    struct arena *arena = script->arena;
    const char *items = first ? "" : text_or(pairs_find(script->lists, name), "");
    for (size_t at = first; at < command->children.count; at++) {
        const char *word = text_at(command, at);
        size_t length = 0;
        const char *array = pattern_group("^[$][{](" NAME ")[[][@*][]][}]$", 1, word, &length);
        if (array)
            word = pairs_find(script->lists, arena_format(arena, "%.*s", (int)length, array));
        if (word && strlen(items) + strlen(word) < LIST_LIMIT)
            items = arena_format(arena, "%s\n%s", items, word);
    }
    pairs_set(arena, &script->lists, name, items);
}

static void take_assignment(struct walk *script, const char *word)
{
    const char *name = arena_format(script->arena, "%.*s", (int)strcspn(word, "+="), word);
    const char *value = expanded(script, strchr(word, '=') + 1, 0);
    texts_add(script->arena, &script->assigned, name);
    if (value && !pairs_find(script->variables, name))
        pairs_set(script->arena, &script->variables, name, value);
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
            pairs_set(script->arena, &script->variables, name,
                      variables_fill(script->reading, word,
                                     arena_format(script->arena, "${%s}", name), USE_SOURCE));
        else
            variables_of_tool(script->reading, name);
    }
}

static void take_path(struct walk *script, const struct node *node, const char *written,
                      const char *target, bool read_only)
{
    struct reading *reading = script->reading;
    struct texts sources = expansions(script, written);
    FOR_EACH (source, sources) {
        if (!*source)
            continue;
        struct mount mount = mount_of_path(reading, node, source, reading->setup->folder);
        if (!strchr("/.~", *source)) {
            mount.is_volume = true;
            mount.source = source;
        }
        mount.shown = path_lies_in(source, WORLD_HOME) && !path_lies_in(source, WORLD_WORKSPACE)
                          ? arena_format(script->arena, "~%s", source + strlen(WORLD_HOME))
                          : written;
        mount.target = target;
        mount.read_only = read_only;
        mount_take(reading, mount, true);
    }
}

/* A script may mount a path only if it is a file, or only if it is a folder. */
static void take_shape(struct walk *script, const struct node *word, const char *test)
{
    struct reading *reading = script->reading;
    if (!pattern_matches("^-[fd]$", test))
        return;
    struct texts paths = expansions(script, word->text);
    FOR_EACH (path, paths)
        pairs_set(script->arena, &reading->shapes,
                  mount_of_path(reading, word, path, reading->setup->folder).source,
                  arena_format(script->arena, " %s", test));
}

static void take_variable(struct walk *script, const struct node *node, const char *setting)
{
    const char *text = strchr(setting, '=') ? setting : arena_format(script->arena, "$%s", setting);
    for (const char *sign = text; (sign = strchr(sign, '$')); sign++) {
        struct reference reference = reference_at(script->arena, sign, SYNTAX_SHELL);
        const char *name = text_or(reference.name, "");
        if (pattern_matches("^[A-Z][A-Z0-9_]*$", name) && !pattern_matches(OF_EVERY_SHELL, name) &&
            !pairs_find(script->variables, name))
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
        take_path(script, node, FIRST(parts), parts.items[1],
                  pattern_matches("[:,]ro(,|$)", value));
    else if (text_equal(flag, "--mount") && source)
        take_path(script, node, arena_format(arena, "%.*s", (int)length, source), "",
                  pattern_matches(",(readonly|ro)(,|=|$)", value));
    else if (pattern_matches("^--((ro-|dev-)?bind(-try)?|whitelist)$", flag))
        take_path(script, node, value, second, text_starts(flag, "--ro-"));
    else if (pattern_matches("^(-e|--env)$", flag))
        take_variable(script, node, value);
    else if (text_equal(flag, "--setenv"))
        take_variable(script, node, arena_format(arena, "%s=%s", value, second));
    bool is_switch = pattern_matches("^--(privileged|publish-all|share-net)$|^-P$", flag);
    const char *setting =
        is_switch ? flag
                  : arena_format(arena, "%s=%s", flag, text_or(expanded(script, value, 0), value));
    risks_take_sign(script->reading, node, setting,
                    is_switch ? flag : arena_format(arena, "%s=%s", flag, value));
    return containers_take_setting(script->reading, node, setting);
}

/* Options may also be gathered in one text, with blanks between them. */
static int take_options(struct walk *script, const struct node *command)
{
    struct arena *arena = script->arena;
    struct texts words = {0};
    struct nodes nodes = {0};
    FOR_EACH (word, command->children) {
        const char *text =
            is_assignment(command, word_at) ? strchr(word->text, '=') + 1 : word->text;
        struct texts parts = texts_split(
            arena, text,
            pattern_matches("^ *-[^ ]* | -", text) && !strstr(text, "$(pwd -") ? " \n" : "");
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

static int take_command(struct walk *script, const struct node *command)
{
    const char *name = text_at(command, name_at(command));
    /* A loop or a list may name folders that are mounted only if they are there. */
    bool is_list = pattern_matches("^for$|" IN_HOME, name);
    if (command->key)
        take_list(script, command->key, command, 0);
    else if (text_equal(name, "for"))
        take_list(script, text_at(command, name_at(command) + 1), command, name_at(command) + 3);
    FOR_EACH (word, command->children) {
        const char *text = word->text;
        take_references(script, word);
        if (is_assignment(command, word_at) && word_at <= name_at(command))
            take_assignment(script, text);
        if (pattern_matches("^([[]+|test)$", name))
            take_shape(script, word, text_at(command, word_at - 1));
        if (is_list && pattern_matches(IN_HOME "[^:]*$", text))
            take_path(script, word, text, "", true);
        /* A plain word in a message, a path and a flag are no values. */
        const char *value = pattern_matches("^(--[a-z-]+=)?" NAME "=|^--[a-z-]+=", text)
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
    script.variables = variables_standard(reading);
    FOR_EACH (command, commands)
        if (take_command(&script, command) != 0)
            return UNTESTED;
    return 0;
}
