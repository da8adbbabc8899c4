#include "results/report/printable.h"

#include "common/support/terminal.h"
#include "common/support/text.h"

#include <string.h>

static char *printable_copy(const char *text)
{
    return text ? text_printable(text, strlen(text)) : text_copy("");
}

const char *printable(struct arena *arena, const char *text)
{
    return arena_adopt(arena, printable_copy(text));
}

const char *printable_list(struct arena *arena, struct texts texts, const char *separator)
{
    char *list = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&list, &size));
    FOR_EACH (text, texts) {
        AUTO_FREE char *item = printable_copy(text);
        fprintf(memory, "%s%s", text_at ? separator : "", item);
    }
    fclose(memory);
    return arena_adopt(arena, must(list));
}

void write_pattern(FILE *out, void (*escape)(FILE *out, const char *text), const char *pattern,
                   va_list args)
{
    for (const char *slot; (slot = strstr(pattern, "%s")); pattern = slot + 2) {
        AUTO_FREE char *text = printable_copy(va_arg(args, const char *));
        fwrite(pattern, 1, (size_t)(slot - pattern), out);
        escape(out, text);
    }
    fputs(pattern, out);
}

static void write_unescaped(FILE *out, const char *text)
{
    fputs(text, out);
}

static char *fill(const char *pattern, va_list args)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    write_pattern(memory, write_unescaped, pattern, args);
    fclose(memory);
    return must(text);
}

const char *phrase(struct arena *arena, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    char *text = fill(pattern, args);
    va_end(args);
    return arena_adopt(arena, text);
}

void print_phrase(FILE *out, int indent, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    AUTO_FREE char *text = fill(pattern, args);
    va_end(args);
    print_wrapped(out, indent, "%s", text);
}

void print_unwrapped(FILE *out, int indent, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    AUTO_FREE char *text = fill(pattern, args);
    va_end(args);
    fprintf(out, "%*s", indent, "");
    print_cell(out, PLAIN, 0, text);
    fputc('\n', out);
}

struct texts prose_parts(struct arena *arena, const char *text)
{
    struct texts parts = texts_split(arena, printable(arena, text), "`");
    if (parts.count % 2)
        return parts;
    struct texts whole = {0};
    APPEND(arena, whole, printable(arena, text));
    return whole;
}
