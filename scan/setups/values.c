/* Collects the user's own values. Every text of a set-up's file is one, whatever it looks like,
 * unless its kind knows that place for a path, a name or a flag. */
#include "scan/setups/setups.h"

#include <string.h>

/* Their keys are the user's to choose, and may be spelt like any other. */
#define ALWAYS_VALUES                                                                              \
    "/(env|environment|[a-z]*Env|labels|annotations|data|stringData|[a-z_]*headers)/."
#define COMMANDS "[Cc]ommand|/entrypoint|/Exec|/test$"
#define FLAG "^--[a-z][a-z-]*$"
#define PROGRAM_FOLDER "^(/usr(/local)?)?/s?bin$"
#define NO_VALUE FLAG "|^(localhost|127[.]0[.]0[.]1|0[.]0[.]0[.]0|/bin/(ba)?sh|/dev/null)$"
#define SETTING "^(--[a-z-]+=)?[A-Za-z_][A-Za-z0-9_./-]*=[^=]"
#define WORD_ENDS " \t\r\n\"'=:,;(){}<>@&|"
enum { SHORTEST = 3 }; /* of what the sweep could take for a variable's name */

static void add_value(struct scan *scan, const char *start, size_t length)
{
    if (length < SHORTEST)
        return;
    const char *value = arena_format(scan->arena, "%.*s", (int)length, start);
    /* Masking a script's path would hide its folder's name wherever a tool says that. */
    bool is_path = strchr(value, '/') && *value != '/' &&
                   project_file(scan->project, path_from(scan->arena, scan->project->base, value));
    if (!is_path && !pattern_matches(NO_VALUE, value))
        APPEND(scan->arena, scan->privacy->values, value);
}

/* A value may reach a tool's output whole, or as the words that a program makes of it. In a command
 * line, only what is between blanks or quotes is whole. */
static void add_literal(struct scan *scan, const char *text, bool is_command)
{
    if (!is_command)
        add_value(scan, text, strlen(text));
    for (const char *at = text; *(at += strspn(at, WORD_ENDS)); at += strcspn(at, WORD_ENDS))
        add_value(scan, at, strcspn(at, WORD_ENDS));
    for (const char *at = text; *(at += strspn(at, " \t\n")); at += strcspn(at, " \t\n")) {
        size_t length = strcspn(at, " \t\n");
        size_t flag = pattern_matches("^-[A-Za-z]", at) ? 2 : 0;
        add_value(scan, at + flag, length - flag);
    }
    for (const char *at = text, *end; (at = strpbrk(at, "\"'")); at++)
        if ((end = strchr(at + 1, *at)))
            add_value(scan, at + 1, (size_t)(end - at - 1));
}

/* The name of a variable that it refers to is no value, but a fallback is. */
static void add_text(struct scan *scan, const char *text, enum syntax syntax, bool is_command)
{
    const char *start = text;
    for (const char *sign; (sign = strchr(text, '$'));) {
        struct reference reference = reference_at(scan->arena, sign, syntax);
        text = sign + reference.length;
        /* Where a dollar sign is plain text, what follows it is part of the value. */
        if (!reference.name || sign[1] != '{')
            continue;
        add_literal(scan, arena_format(scan->arena, "%.*s", (int)(sign - start), start),
                    is_command);
        add_literal(scan, text_or(reference.fallback, text_or(reference.replacement, "")), false);
        start = text;
    }
    add_literal(scan, start, is_command);
    const char *doubled = strstr(start, "$$");
    if (doubled)
        add_literal(scan,
                    arena_format(scan->arena, "%.*s%s", (int)(doubled - start), start, doubled + 1),
                    is_command);
}

/* What looks like a flag is none where it is the whole value of a variable or a label. */
static void add_flag_like(struct scan *scan, const char *value)
{
    if (pattern_matches(FLAG, value))
        APPEND(scan->arena, scan->privacy->values, value);
}

/* The folders that every system has are in all tools' output. What is between them is a value. */
static void add_search_path(struct scan *scan, const char *path)
{
    struct texts folders = texts_split(scan->arena, path, ":"), own = {0};
    FOR_EACH (folder, folders) {
        bool is_usual = pattern_matches(PROGRAM_FOLDER, folder);
        if (!is_usual)
            APPEND(scan->arena, own, folder);
        if (is_usual || folder_at + 1 == folders.count) {
            add_literal(scan, texts_join(scan->arena, own, ":"), false);
            own = (struct texts){0};
        }
    }
}

void values_take_setting(struct scan *scan, const char *setting)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return;
    add_flag_like(scan, arena_text(scan->arena, equals + 1));
    if (text_starts(setting, "PATH="))
        add_search_path(scan, equals + 1);
    else
        add_literal(scan, equals + 1, false);
}

/* The name or path that a text starts with, also in a rule on files. */
static void add_name(struct scan *scan, const char *text)
{
    if (pattern_matches("^(Read|Edit|Write)[(]", text))
        text = strchr(text, '(') + 1;
    APPEND(scan->arena, scan->privacy->names,
           arena_format(scan->arena, "%.*s", (int)strcspn(text, ":*"), text));
}

static void take_node(struct scan *scan, const struct kind *kind, const struct node *node,
                      const char *place)
{
    FOR_EACH (child, node->children)
        if (!text_equal(child->key, "<<"))
            take_node(scan, kind, child,
                      *child->key ? arena_format(scan->arena, "%s/%s", place, child->key) : place);
    const char *text = node->text;
    bool is_variable = pattern_matches(ALWAYS_VALUES, place);
    if (!is_variable && pattern_matches(kind->kept, place)) {
        add_name(scan, node->key);
        add_name(scan, text);
        return;
    }
    bool is_item = !*node->key;
    bool passes_names = is_item && text_ends(place, "/environment");
    if (strlen(text) < SHORTEST || (passes_names && !strchr(text, '=')))
        return;
    if ((is_item || node->tree->syntax == SYNTAX_UNIT) && !pattern_matches(COMMANDS, place) &&
        pattern_matches(SETTING, text)) {
        text = strchr(text, '=') + 1;
        is_variable = true;
    }
    if (is_variable)
        add_flag_like(scan, text);
    add_text(scan, text, node->tree->syntax, !is_item && pattern_matches(COMMANDS, place));
}

void values_take(struct scan *scan, const struct kind *kind, const struct tree *tree)
{
    if (tree)
        take_node(scan, kind, tree->root, "");
}
