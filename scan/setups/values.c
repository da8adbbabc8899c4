/* Collects the user's own values. Every text of a set-up's file is one, whatever it looks like,
 * unless its kind knows that place for a path, a name or a flag. */
#include "scan/setups/setups.h"

#include <string.h>

/* Their keys are the user's to choose, and may be spelt like any other. */
#define ALWAYS_VALUES                                                                              \
    "/(env|environment|[a-z]*Env|labels|annotations|data|stringData|[a-z_]*headers)/."
#define COMMANDS "[Cc]ommand|/entrypoint|/Exec|/test$"
#define NO_VALUE "^(--[a-z][a-z-]*|localhost|127[.]0[.]0[.]1|0[.]0[.]0[.]0|/bin/(ba)?sh|/dev/null)$"
#define SETTING "^(--[a-z-]+=)?[A-Za-z_][A-Za-z0-9_./-]*=[^=]"
#define WORD_ENDS " \t\r\n\"'=:,;(){}<>@&|"
enum { SHORTEST = 3 }; /* of what the sweep could take for a variable's name */

static void add_value(struct scan *scan, const char *start, size_t length)
{
    if (length < SHORTEST)
        return;
    const char *value = arena_format(scan->arena, "%.*s", (int)length, start);
    if (!pattern_matches(NO_VALUE, value) &&
        !project_file(scan->project, path_from(scan->arena, scan->project->base, value)))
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

void values_take_setting(struct scan *scan, const char *setting)
{
    const char *equals = strchr(setting, '=');
    if (equals && !text_starts(setting, "PATH="))
        add_literal(scan, equals + 1, false);
}

static void take_node(struct scan *scan, const struct kind *kind, const struct node *node,
                      const char *place)
{
    FOR_EACH (child, node->children)
        if (!text_equal(child->key, "<<"))
            take_node(scan, kind, child,
                      *child->key ? arena_format(scan->arena, "%s/%s", place, child->key) : place);
    const char *text = node->text;
    if (strlen(text) < SHORTEST ||
        (pattern_matches(kind->kept, place) && !pattern_matches(ALWAYS_VALUES, place)))
        return;
    bool is_item = !*node->key;
    bool passes_names = is_item && text_ends(place, "/environment");
    if (passes_names && !strchr(text, '='))
        return;
    if ((is_item || node->tree->syntax == SYNTAX_UNIT) && !pattern_matches(COMMANDS, place) &&
        pattern_matches(SETTING, text))
        text = strchr(text, '=') + 1;
    add_text(scan, text, node->tree->syntax, !is_item && pattern_matches(COMMANDS, place));
}

void values_take(struct scan *scan, const struct kind *kind, const struct tree *tree)
{
    if (tree)
        take_node(scan, kind, tree->root, "");
}
