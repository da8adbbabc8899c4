/* A systemd unit, as systemd.syntax(7) describes it: a map of sections, in which keys may repeat.
 */
#include "common/trees/parsers.h"

#include "common/support/text.h"

#include <string.h>

#define BLANKS " \t\r"

static const char *trimmed(struct arena *arena, const char *text, size_t length)
{
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    size_t blanks = length ? strspn(text, BLANKS) : 0;
    return arena_format(arena, "%.*s", (int)(length - blanks), text + blanks);
}

static struct node *section_named(struct arena *arena, struct tree *tree, const char *key)
{
    struct node *section = (struct node *)node_child(tree->root, key);
    section = section ? section : node_add(arena, tree, (struct node *)tree->root);
    section->kind = NODE_MAP;
    section->key = key;
    return section;
}

int parse_unit_tree(struct arena *arena, struct tree *tree, struct error *err)
{
    struct node *section = NULL, *entry = NULL;
    node_add(arena, tree, NULL)->kind = NODE_MAP;
    size_t at = text_starts(tree->text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (long long number = 1; tree->text[at]; number++) {
        size_t start = at + strspn(tree->text + at, BLANKS);
        size_t length = strcspn(tree->text + start, "\n");
        const char *line = trimmed(arena, tree->text + start, length);
        const char *equals = strchr(line, '=');
        at = start + length + (tree->text[start + length] == '\n');
        if (strchr("#;", *line))
            continue;
        if (entry && text_ends(entry->text, "\\")) {
            entry->text = arena_format(arena, "%.*s %.4000s", (int)strnlen(entry->text, 8000) - 1,
                                       entry->text, line);
        } else if (*line == '[' && text_ends(line, "]")) {
            section = section_named(arena, tree, trimmed(arena, line + 1, strlen(line) - 2));
            section->line = section->end ? section->line : number;
            entry = NULL;
        } else if (section && equals) {
            entry = node_add(arena, tree, section);
            entry->key = trimmed(arena, line, (size_t)(equals - line));
            entry->text = trimmed(arena, equals + 1, strlen(equals + 1));
            entry->is_string = true;
            entry->line = number;
            entry->start = start;
            entry->value = start + (size_t)(equals + 1 - line);
        } else {
            return fail_input(err, "%s:%lld: expected %s", tree->name, number,
                              section ? "KEY=VALUE" : "a section, such as [Service]");
        }
        section->end = start + strlen(line);
        if (entry)
            entry->end = section->end;
    }
    return 0;
}
