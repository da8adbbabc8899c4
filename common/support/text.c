#include "common/support/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void free_pointer(void *address_of_pointer)
{
    free(*(void **)address_of_pointer);
}

void *must(void *pointer)
{
    if (!pointer) {
        fputs("sandsieve: out of memory\n", stderr);
        abort();
    }
    return pointer;
}

char *text_copy(const char *text)
{
    return must(strdup(text));
}

char *text_vformat(const char *format, va_list args)
{
    char *text = NULL;
    return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = text_vformat(format, args);
    va_end(args);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *tail = text_vformat(format, args);
    va_end(args);

    size_t used = *text ? strlen(*text) : 0;
    size_t added = strlen(tail) + 1;
    *text = must(realloc(*text, used + added));
    memcpy(*text + used, tail, added);
}

char *text_lower(const char *text)
{
    char *lower = text_copy(text);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

const char *text_or(const char *text, const char *otherwise)
{
    return text && *text ? text : otherwise;
}

bool text_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

static bool is_harmless(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders = code == 0x061c || code == 0x200e || code == 0x200f ||
                    (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool invalid =
        (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return !control && !reorders && !invalid;
}

/* The length of the harmless UTF-8 character at `at`, or 0 if there is none. */
static size_t harmless_length(const unsigned char *at, size_t left)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (at[0] < 0x80)
        return is_harmless(at[0]);
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc0 || at[0] > 0xf4 || length > left)
        return 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code >= least[length] && is_harmless(code) ? length : 0;
}

/* CI systems obey "::" as a line's first word, and the others wherever they stand. */
static bool starts_ci_command(const unsigned char *at, size_t left, bool at_start)
{
    static const char *const commands[] = {"::", "##[", "##vso[", "##teamcity["};
    for (size_t i = !at_start; (*at == ':' || *at == '#') && i < COUNT(commands); i++)
        if (left >= strlen(commands[i]) &&
            strncasecmp((const char *)at, commands[i], strlen(commands[i])) == 0)
            return true;
    return false;
}

char *text_printable(const void *bytes, size_t size)
{
    const unsigned char *in = bytes;
    char *text = must(malloc(size * 4 + 1));
    size_t used = 0;
    bool at_start = true;
    for (size_t i = 0; i < size;) {
        size_t length = harmless_length(in + i, size - i);
        if (starts_ci_command(in + i, size - i, at_start))
            length = 0;
        at_start &= in[i] == ' ';
        if (length) {
            memcpy(text + used, in + i, length);
            used += length;
        } else if (in[i] == '\n' || in[i] == '\t') {
            text[used++] = '\\';
            text[used++] = in[i] == '\n' ? 'n' : 't';
        } else {
            used += (size_t)snprintf(text + used, 5, "\\x%02x", in[i]);
        }
        i += length ? length : 1;
    }
    text[used] = '\0';
    return text;
}

char *text_excerpt(const char *text, size_t limit)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    if (length <= limit)
        return text_printable(text, length);
    AUTO_FREE char *tail = text_printable(text + length - limit, limit);
    return text_format("...%s", tail);
}

char *text_shell_word(const char *text)
{
    static const char plain[] =
        "%+,-./0123456789:@ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
    if (*text && strspn(text, plain) == strlen(text))
        return text_copy(text);
    char *word = text_copy("'");
    while (*text) {
        size_t run = strcspn(text, "'");
        text_append(&word, "%.*s%s", (int)run, text, text[run] ? "'\\''" : "");
        text += run + (text[run] != '\0');
    }
    text_append(&word, "'");
    return word;
}

size_t text_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    AUTO_FREE size_t *row = must(calloc(length + 1, sizeof *row));
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
            size_t replace = diagonal + differ;
            size_t insert = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < insert ? replace : insert;
        }
    }
    return row[length];
}

bool path_lies_in(const char *path, const char *folder)
{
    return text_starts(path, folder) &&
           (text_ends(folder, "/") || strchr("/", path[strlen(folder)]));
}
