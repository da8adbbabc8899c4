/* A shell script, as far as citing it takes: a map whose one entry lists its simple commands, each
 * as a list of words. Each line of an array is such a list too, with the array's name for its key.
 * Quotes are taken off, and nothing is expanded. No entry can be edited. */
#include "common/trees/parsers.h"

#include "common/support/buffer.h"
#include "common/support/text.h"

#include <string.h>

#define COMMAND_ENDS "\n;|&()"
#define WORD_ENDS " \t\r" COMMAND_ENDS

struct cursor {
    const char *at;
    long long line;
};

static char next(struct cursor *cursor)
{
    char sign = *cursor->at;
    cursor->line += sign == '\n';
    cursor->at += sign != '\0';
    return sign;
}

static void keep(struct cursor *cursor, struct buffer *word)
{
    buffer_append(word, &(char){next(cursor)}, 1);
}

/* $(...) and ${...} stay as they are written. */
static void keep_expansion(struct cursor *cursor, struct buffer *word)
{
    char open = cursor->at[1], close = open == '(' ? ')' : '}';
    int depth = 0;
    keep(cursor, word);
    do {
        depth += (*cursor->at == open) - (*cursor->at == close);
        keep(cursor, word);
    } while (depth && *cursor->at);
}

/* `...` is kept as $(...). */
static void keep_backquoted(struct cursor *cursor, struct buffer *word)
{
    buffer_append(word, "$(", 2);
    for (next(cursor); *cursor->at && *cursor->at != '`';)
        keep(cursor, word);
    next(cursor);
    buffer_append(word, ")", 1);
}

static const char *take_word(struct arena *arena, struct cursor *cursor)
{
    AUTO_BUFFER struct buffer word = {.limit = 64 * KIB};
    for (char quote = 0; *cursor->at && (quote || !strchr(WORD_ENDS, *cursor->at));) {
        char sign = *cursor->at;
        if (sign == quote || (!quote && strchr("\"'", sign))) {
            quote = (char)(quote ? 0 : sign);
            next(cursor);
        } else if (quote != '\'' && sign == '$' && cursor->at[1] && strchr("({", cursor->at[1])) {
            keep_expansion(cursor, &word);
        } else if (quote != '\'' && sign == '`') {
            keep_backquoted(cursor, &word);
        } else if (quote != '\'' && sign == '\\') {
            next(cursor);
            cursor->at += text_starts(cursor->at, "\r\n");
            if (*cursor->at == '\n')
                next(cursor);
            else if (*cursor->at)
                keep(cursor, &word);
        } else {
            keep(cursor, &word);
        }
    }
    return arena_text(arena, buffer_text(&word));
}

static void skip_line(struct cursor *cursor)
{
    cursor->at += strcspn(cursor->at, "\n");
}

static void skip_document(struct cursor *cursor, const char *last)
{
    for (bool is_last = false; *cursor->at && !is_last; next(cursor)) {
        const char *start = cursor->at + strspn(cursor->at, "\t ");
        is_last = text_starts(start, last) && strchr("\r\n", start[strlen(last)]);
        skip_line(cursor);
    }
}

static struct node *add(struct arena *arena, struct tree *tree, struct node *parent,
                        enum node_kind kind, long long line)
{
    struct node *node = node_add(arena, tree, parent);
    node->kind = kind;
    node->line = line;
    node->is_string = kind == NODE_TEXT;
    node->is_borrowed = true;
    return node;
}

int parse_shell_tree(struct arena *arena, struct tree *tree)
{
    struct node *commands = add(arena, tree, add(arena, tree, NULL, NODE_MAP, 1), NODE_LIST, 1);
    struct node *command = NULL;
    const char *document = NULL; /* the last line of a here-document that is to come */
    const char *array = NULL;
    commands->key = "commands";
    for (struct cursor cursor = {tree->text, 1}; *cursor.at;) {
        long long line = cursor.line;
        if (*cursor.at == '#') {
            skip_line(&cursor);
        } else if (strchr(WORD_ENDS, *cursor.at)) {
            char sign = next(&cursor);
            array = sign == ')' ? NULL : array;
            command = strchr(COMMAND_ENDS, sign) ? NULL : command;
            if (sign == '\n' && document)
                skip_document(&cursor, document);
            document = sign == '\n' ? NULL : document;
        } else if (text_starts(cursor.at, "<<") && cursor.at[2] != '<') {
            cursor.at += strspn(cursor.at, "<- ");
            document = take_word(arena, &cursor);
        } else if (text_starts(cursor.at, "\\\n") || text_starts(cursor.at, "\\\r\n")) {
            skip_line(&cursor);
            next(&cursor);
        } else {
            command = command ? command : add(arena, tree, commands, NODE_LIST, line);
            const char *word = take_word(arena, &cursor);
            add(arena, tree, command, NODE_TEXT, line)->text = word;
            command->key = array;
            if (*cursor.at == '(' && text_ends(word, "="))
                array = arena_format(arena, "%.*s", (int)strcspn(word, "+="), word);
        }
    }
    return 0;
}
