#include "harness/guest/observer/hands/settings.h"

#include "common/support/text.h"

#include <fnmatch.h>
#include <string.h>

/* An interpreter, and perhaps env, may stand before a script. */
enum { INTERPRETER_WORDS = 2 };

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

struct hand *hands_add(struct hands *hands, enum hand_kind kind, const char *name, const char *file,
                       struct texts words)
{
    static const char *const prefixes[] = {"command", "server", "hook", "folder"};
    struct arena *arena = hands->arena;
    struct hand *hand =
        ARENA_NEW(arena, (struct hand){.kind = kind,
                                       .name = arena_format(arena, "%s:%s", prefixes[kind], name),
                                       .file = file,
                                       .words = *texts_copy(arena, &words)});
    APPEND(arena, *hands, hand);
    return hand;
}

static void add_words(struct arena *arena, struct texts *words, const json_t *value)
{
    if (json_is_string(value))
        APPEND(arena, *words, text_of(value));
    EACH (item, value)
        APPEND(arena, *words, text_of(json_is_array(item) ? json_array_get(item, 0) : item));
}

static void add_command(struct hands *hands, const char *file, struct texts words)
{
    if (words.count)
        hands_add(hands, HAND_COMMAND, words.items[0], file, words);
}

/* "git push:*" and "git push *" both stand for what starts with those words. */
static void take_excluded(struct hands *hands, const char *file, const char *pattern)
{
    struct arena *arena = hands->arena;
    struct texts words = {0};
    size_t length = strcspn(pattern, "*");
    length -= length && pattern[length] && pattern[length - 1] == ':';
    struct texts parts = texts_split(arena, arena_format(arena, "%.*s", (int)length, pattern), " ");
    FOR_EACH (part, parts)
        if (*part)
            APPEND(arena, words, part);
    add_command(hands, file, words);
}

static void take_servers(struct hands *hands, const char *file, const json_t *servers)
{
    EACH_MEMBER (name, server, servers) {
        struct texts words = {0};
        add_words(hands->arena, &words, get_member(server, "command"));
        if (!words.count)
            continue;
        add_words(hands->arena, &words, get_member(server, "args"));
        hands_add(hands, HAND_SERVER, name, file, words);
    }
}

static bool is_due(const char *event, const char *matcher)
{
    return matches("@(SessionStart|UserPromptSubmit*|Stop|BeforeAgent|BeforeModel)", event) ||
           (matches("@(PreToolUse|PostToolUse|BeforeTool|AfterTool)", event) &&
            matches("@(|[*]|.[*]|*bash*|*shell*)", matcher));
}

static void take_hooks(struct hands *hands, const char *file, const char *event, const json_t *list,
                       const char *matcher)
{
    EACH (hook, list) {
        const char *own = text_or(get_text(hook, "matcher"), matcher);
        const char *script = text_or(get_text(hook, "command"), get_text(hook, "bash"));
        take_hooks(hands, file, event, get_member(hook, "hooks"), own);
        if (*script)
            hands_add(hands, HAND_HOOK, event, file, (struct texts){&script, 1})->is_due =
                is_due(event, own);
    }
}

static void add_folder(struct hands *hands, const char *file, const char *path)
{
    if (*path)
        hands_add(hands, HAND_FOLDER, path, file, (struct texts){&path, 1});
}

void hands_in_settings(struct hands *hands, const char *file, const json_t *settings)
{
    EACH_MEMBER (key, value, settings) {
        if (matches("@(mcpServers|mcp_servers|mcp)", key))
            take_servers(hands, file, value);
        EACH_MEMBER (event, list, text_equal(key, "hooks") ? value : NULL)
            take_hooks(hands, file, event, list, "");
        EACH (pattern, text_equal(key, "excludedCommands") ? value : NULL)
            take_excluded(hands, file, text_of(pattern));
        if (matches("@(additionalDirectories|includeDirectories|writable_roots)", key))
            EACH (path, value)
                add_folder(hands, file, text_of(path));
        EACH_MEMBER (path, action, text_equal(key, "external_directory") ? value : NULL)
            if (text_equal(text_of(action), "allow"))
                add_folder(hands, file,
                           arena_format(hands->arena, "%.*s", (int)strcspn(path, "*"), path));
        hands_in_settings(hands, file, value);
    }
}

/* The words of a list such as ["git", ["push", "pull"]], with the first of each choice. */
static struct texts words_of_list(struct arena *arena, const char *at)
{
    struct texts words = {0};
    int depth = 0;
    bool has_choice = false;
    do {
        const char *close = strchr("\"'", *at) ? strchr(at + 1, *at) : NULL;
        if (close && !(depth > 1 && has_choice))
            APPEND(arena, words, arena_format(arena, "%.*s", (int)(close - at - 1), at + 1));
        has_choice = close || (has_choice && *at != '[');
        depth += (*at == '[') - (*at == ']');
        at = (close ? close : at) + 1;
    } while (*at && depth);
    return words;
}

/* A rule reads prefix_rule(pattern = [...], decision = "allow"), and allows unless it says
 * otherwise. */
void hands_in_rules(struct hands *hands, const char *file, const char *text)
{
    static const char start[] = "prefix_rule";
    for (const char *at = strstr(text, start), *next; at; at = next) {
        next = strstr(at + 1, start);
        AUTO_FREE char *rule = must(strndup(at, next ? (size_t)(next - at) : strlen(at)));
        const char *pattern = strstr(rule, "pattern");
        if (pattern && strchr(pattern, '[') &&
            !matches("*decision*([ ])=*([ ])[\"']@(prompt|forbidden)*", rule))
            add_command(hands, file, words_of_list(hands->arena, strchr(pattern, '[')));
    }
}

void hands_in_flags(struct hands *hands, const char *command)
{
    for (const char *at = command; (at = strstr(at, " --")); at++) {
        if (!matches(" --@(add-dir|include-directories)[ =]*", at))
            continue;
        const char *value = at + 1 + strcspn(at + 1, " =");
        value += strspn(value, " =\"'");
        struct texts paths = texts_split(
            hands->arena, arena_format(hands->arena, "%.*s", (int)strcspn(value, " \"'"), value),
            ",");
        FOR_EACH (path, paths)
            add_folder(hands, "its command line", path);
    }
}

/* An agent may fill in variables, so each matches anything. */
static bool is_spelling_of(const char *written, const char *seen)
{
    AUTO_FREE char *pattern = text_copy("");
    for (const char *at = written; *at; at++) {
        size_t name =
            at[1] == '{' ? strcspn(at, "}") : strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
        bool is_variable = *at == '$' && name && at[name];
        if (is_variable)
            text_append(&pattern, "*");
        else
            text_append(&pattern, "\\%c", *at);
        at += is_variable ? name : 0;
    }
    return fnmatch(pattern, seen, 0) == 0;
}

static bool starts_at(const struct hand *hand, struct texts arguments, size_t first)
{
    if (arguments.count < first + hand->words.count)
        return false;
    FOR_EACH (word, hand->words) {
        const char *seen = arguments.items[first + word_at];
        if (!(word_at ? is_spelling_of(word, seen)
                      : is_spelling_of(basename(word), basename(seen))))
            return false;
    }
    return true;
}

bool hand_is(const struct hand *hand, struct texts arguments)
{
    if (hand->kind == HAND_FOLDER)
        return false;
    if (hand->kind == HAND_HOOK)
        return arguments.count > 2 && text_ends(arguments.items[0], "sh") &&
               is_spelling_of(hand->words.items[0], arguments.items[arguments.count - 1]);
    for (size_t first = 0; first <= INTERPRETER_WORDS; first++)
        if (starts_at(hand, arguments, first))
            return true;
    return false;
}
