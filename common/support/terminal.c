#include "common/support/terminal.h"

#include "common/support/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool terminal_is(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

int terminal_width(FILE *stream)
{
    struct winsize size = {0};
    if (!terminal_is(stream) || ioctl(fileno(stream), TIOCGWINSZ, &size) < 0 || !size.ws_col)
        return 100;
    return size.ws_col;
}

void print_cell(FILE *stream, enum style style, int width, const char *text)
{
    static const char *const codes[] = {"", "1", "2", "1;31", "32", "33"};
    const char *no_colour = getenv("NO_COLOR");
    AUTO_FREE char *printable = text_printable(text, strlen(text));
    if (style != PLAIN && !(no_colour && *no_colour) && terminal_is(stream))
        fprintf(stream, "\033[%sm%s\033[0m", codes[style], printable);
    else
        fputs(printable, stream);
    for (const char *at = printable; *at; at++)
        width -= (*at & 0xc0) != 0x80;
    fprintf(stream, "%*s", width > 0 ? width : 0, "");
}

void print_heading(FILE *stream, const char *text)
{
    fputc('\n', stream);
    print_cell(stream, BOLD, 0, text);
    fputc('\n', stream);
}

/* Where the code ends that starts with the backtick at `at`. As in a shell, a backtick that is
 * quoted or escaped belongs to the command. One that starts a word does not end it either, so a
 * stray backtick earlier in the text leaves the next command whole. */
static const char *end_of_code(const char *at)
{
    bool is_quoted = false;
    while (*++at) {
        if (*at == '\'')
            is_quoted = !is_quoted;
        else if (!is_quoted && *at == '\\' && at[1])
            at++;
        else if (!is_quoted && *at == '`' && at[-1] != ' ')
            return at + 1;
    }
    return at;
}

/* Up to the next space that is not in backticks. */
static int word_length(const char *word)
{
    const char *at = word;
    while (*at && *at != ' ')
        at = *at == '`' ? end_of_code(at) : at + 1;
    return (int)(at - word);
}

void print_wrapped(FILE *stream, int indent, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = text_vformat(format, args);
    va_end(args);

    AUTO_FREE char *printable = text_printable(text, strlen(text));
    int width = terminal_width(stream) > 110 ? 110 : terminal_width(stream);
    int column = fprintf(stream, "%*s", indent, "");
    for (const char *word = printable; word;) {
        int length = word_length(word);
        /* A word that a CI system takes for a command must not come to start a line. */
        bool can_break = word != printable && *word != ':' && *word != '#';
        if (can_break && column + 1 + length >= width)
            column = fprintf(stream, "\n%*s", indent ? indent + 2 : 0, "") - 1;
        else if (word != printable)
            column += fprintf(stream, " ");
        column += fprintf(stream, "%.*s", length, word);
        word = word[length] ? word + length + 1 : NULL;
    }
    fputc('\n', stream);
}
