#include "common/formats/document.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

void document_free(struct document *document)
{
    free(document->path);
    buffer_free(&document->text);
    json_decref(document->root);
    *document = (struct document){0};
}

/* JSON starts with an ASCII character, which gives UTF-16 away even without a byte-order mark. */
static const char *wide_encoding(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]))
        return "UTF-16BE";
    return NULL;
}

static bool convert(const char *encoding, const void *bytes, size_t size, struct buffer *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((long)converter == -1)
        return false;
    size_t room = size * 2;
    AUTO_FREE char *text = must(malloc(room));
    char *from = (char *)bytes;
    char *to = text;
    bool converted = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    iconv_close(converter);
    buffer_append(out, text, (size_t)(to - text));
    return converted;
}

char *document_skip_string(const char *at)
{
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        if (*at == '\\' && at[1])
            at++;
    return (char *)(*at ? at + 1 : at);
}

/* Blanks the comment at `at`, if there is one, keeping its newlines. */
static void blank_comment(char *at)
{
    const char *end = NULL;
    if (text_starts(at, "//"))
        end = at + strcspn(at, "\n");
    else if (text_starts(at, "/*") && (end = strstr(at + 2, "*/")))
        end += 2;
    for (; end && at < end; at++)
        if (*at != '\n')
            *at = ' ';
}

static int line_at(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

/* Blanks comments and trailing commas, and stops at the first limit that is passed. */
static int relax(const struct document *document, struct error *err)
{
    char *text = document->text.data;
    int depth = 0;
    int entries = 0;
    char *comma = NULL;
    if (text_starts(text, "\xef\xbb\xbf"))
        memset(text, ' ', 3);
    for (char *at = text; *at;) {
        blank_comment(at);
        if (*at == '/')
            break; /* such as a comment that never ends, which the parser will point at */
        if ((*at == '{' || *at == '[') && ++depth > DOCUMENT_DEPTH_LIMIT)
            return fail_input(err, "%s:%d: nested deeper than the limit of %d levels",
                              document->path, line_at(text, at), DOCUMENT_DEPTH_LIMIT);
        if (strchr("{[,", *at) && ++entries > DOCUMENT_ENTRY_LIMIT)
            return fail_input(err, "%s:%d: more keys and items than the limit of %d",
                              document->path, line_at(text, at), DOCUMENT_ENTRY_LIMIT);
        if (*at == '}' || *at == ']') {
            depth--;
            if (comma)
                *comma = ' ';
        }
        if (!strchr(BLANKS, *at))
            comma = *at == ',' ? at : NULL;
        at = *at == '"' ? document_skip_string(at) : at + 1;
    }
    return 0;
}

int document_parse(struct document *document, const char *name, const void *bytes, size_t size,
                   struct error *err)
{
    document->path = text_copy(name);
    document->text.limit = 2 * DOCUMENT_SIZE_LIMIT;
    const char *encoding = wide_encoding(bytes, size);
    if (!encoding)
        buffer_append(&document->text, bytes, size);
    else if (!convert(encoding, bytes, size, &document->text))
        return fail_input(err, "%s: this is not valid %s; save it as UTF-8", name, encoding);
    if (relax(document, err) < 0)
        return -1;

    json_error_t problem;
    document->root =
        json_loadb(document->text.data, document->text.size, JSON_REJECT_DUPLICATES, &problem);
    if (document->root)
        return 0;
    if (json_error_code(&problem) == json_error_null_character)
        return fail_input(err, "%s:%d:%d: a text cannot hold \\u0000; remove it", name,
                          problem.line, problem.column);
    bool bad_bytes = json_error_code(&problem) == json_error_invalid_utf8;
    /* jansson goes on to quote the file, which may hold a secret there. */
    char *quote = strstr(problem.text, " near '");
    if (quote && json_error_code(&problem) != json_error_duplicate_key)
        *quote = '\0';
    return fail_input(err, "%s:%d:%d: not valid JSON: %s%s", name, problem.line, problem.column,
                      problem.text, bad_bytes ? "; save the file as UTF-8" : "");
}

int document_read(struct document *document, const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = DOCUMENT_SIZE_LIMIT};
    if (file_read(path, &bytes, err) < 0)
        return blame_input(err);
    return document_parse(document, path, buffer_text(&bytes), bytes.size, err);
}

int document_read_typed(struct document *document, const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = DOCUMENT_SIZE_LIMIT};
    if (file_read_typed(path, &bytes, err) < 0)
        return blame_input(err);
    return document_parse(document, path, buffer_text(&bytes), bytes.size, err);
}

int document_read_in(struct document *document, const char *path, const char *name,
                     struct error *err)
{
    if (!is_folder(path))
        return document_read(document, path, err);
    AUTO_FREE char *real = file_inside(path, name, err);
    AUTO_FREE char *joined = text_format("%s/%s", path, name);
    return real ? document_read(document, joined, err) : -1;
}

/* Returns the comma or bracket that ends the member or element at `at`. */
static const char *skip_entry(const char *at)
{
    for (int depth = 0; *at && (depth || !strchr(",]}", *at));) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at = *at == '"' ? document_skip_string(at) : at + 1;
    }
    return at;
}

/* Where the member or element `name` starts in the object or array at `at`, or null. */
static const char *find_entry(const char *at, const char *name)
{
    bool in_array = *at == '[';
    if (!in_array && *at != '{')
        return NULL;
    AUTO_FREE char *key = text_format("\"%s\"", name);
    for (long index = 0; *at && *at != ']' && *at != '}'; index++) {
        at += 1 + strspn(at + 1, BLANKS);
        if (in_array ? index == strtol(name, NULL, 10) : text_starts(at, key))
            return at;
        at = skip_entry(at);
    }
    return NULL;
}

static int line_of(const struct document *document, const char *place)
{
    const char *text = buffer_text(&document->text);
    const char *found = text + strspn(text, BLANKS);
    const char *value = found;
    AUTO_FREE char *names = text_copy(place);
    char *rest = names;
    for (const char *name; (name = strsep(&rest, "/")) && *name;) {
        const char *entry = find_entry(value, name);
        if (!entry)
            break;
        found = entry;
        value = *value == '{' ? document_skip_string(entry) : entry;
        value += strspn(value, BLANKS ":");
    }
    return line_at(text, found);
}

int document_fail(const struct document *document, const char *place, struct error *err,
                  const char *format, ...)
{
    char problem[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    if (!document->text.size)
        return fail_input(err, "%s: %s", document->path, problem);
    return fail_input(err, "%s:%d: %s%s%s", document->path, line_of(document, place), place,
                      *place ? ": " : "", problem);
}
