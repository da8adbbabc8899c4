#include "common/catalogue/shell_files.h"

#include "common/formats/schema.h"
#include "common/support/embedded.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/trees/tree.h"

#include <libgen.h>
#include <string.h>

#define FILE_LIMIT (64 * KIB)

/* Generated from the files in shell/. */
extern const struct embedded_file embedded_shell[];

/* The items of a list are the lines of a script, or the words of one command. */
enum joining { AS_LINES, AS_WORDS };

/* A member of a profile that is a list of shell. */
struct slot {
    json_t *holder;
    const char *key, *place;
    enum joining joining;
};

struct slots {
    struct slot **items;
    size_t count;
};

bool shell_is_script(const char *key)
{
    return member_is(get_member(get_member(schema_named("profile"), "properties"), key), "$ref",
                     "#/$defs/script");
}

/* `within` is the holder's place, and ends with a slash unless it is empty. */
static void add_slot(struct arena *arena, struct slots *slots, json_t *holder, const char *within,
                     const char *key, enum joining joining)
{
    struct slot slot = {holder, key, arena_format(arena, "%s%s", within, key), joining};
    if (json_is_array(get_member(holder, key)))
        APPEND(arena, *slots, ARENA_NEW(arena, slot));
}

static void add_settings(struct arena *arena, struct slots *slots, json_t *holder,
                         const char *within)
{
    json_t *settings = get_member(holder, "settings");
    EACH_MEMBER (name, value, settings)
        add_slot(arena, slots, settings, arena_format(arena, "%ssettings/", within), name,
                 AS_WORDS);
}

static void add_accepted(struct arena *arena, struct slots *slots, json_t *entries,
                         const char *within)
{
    EACH_MEMBER (name, entry, entries) {
        const char *place = arena_format(arena, "%s%s/", within, name);
        add_slot(arena, slots, entry, place, "setup", AS_LINES);
        add_settings(arena, slots, entry, place);
    }
}

static struct slots slots_of(struct arena *arena, json_t *profile)
{
    struct slots slots = {0};
    json_t *faults = get_member(profile, "fail_open");
    json_t *accepts = get_member(profile, "accepts");
    EACH_MEMBER (key, value, profile)
        if (shell_is_script(key))
            add_slot(arena, &slots, profile, "", key,
                     text_equal(key, "launch") || text_equal(key, "resume") ? AS_WORDS : AS_LINES);
    EACH_MEMBER (name, value, faults)
        add_slot(arena, &slots, faults, "fail_open/", name, AS_LINES);
    add_settings(arena, &slots, profile, "");
    add_settings(arena, &slots, get_member(profile, "twin"), "twin/");
    add_accepted(arena, &slots, accepts, "accepts/");
    add_accepted(arena, &slots, get_member(accepts, "layers"), "accepts/layers/");
    return slots;
}

static int read_shared(const char *name, struct buffer *text, struct error *err)
{
    json_auto_t *names = json_array();
    for (const struct embedded_file *file = embedded_shell; file->name; file++) {
        if (text_equal(file->name, name)) {
            buffer_append(text, file->text, strlen(file->text));
            return 0;
        }
        push(names, make_text(file->name));
    }
    AUTO_FREE char *hint = suggestion(name, names);
    return fail_input(err, "no shared shell is called \"%.200s\"%s", name, hint);
}

static int read_own(const char *beside, const char *name, struct buffer *text, struct error *err)
{
    AUTO_FREE char *folder = text_copy(beside);
    AUTO_FREE char *path = file_inside(dirname(folder), name, err);
    if (!path || file_read(path, text, err) < 0)
        return -1;
    json_auto_t *valid = json_string(buffer_text(text));
    if (!valid || json_string_length(valid) != text->size)
        return fail_input(err, "%s is not text in UTF-8", name);
    if (pattern_matches("\r[^\n]", buffer_text(text)))
        return fail_input(err, "%s has a line that ends with CR alone; save it with LF", name);
    return 0;
}

/* The comments at the top are left out, since the sweep makes targets of what a script names. */
static char *body_of(const char *text, enum joining joining)
{
    AUTO_BUFFER struct buffer body = {.limit = FILE_LIMIT};
    bool is_continued = false;
    text += text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (const char *line = text, *next; *line; line = next) {
        size_t length = strcspn(line, "\n");
        next = line + length + (line[length] == '\n');
        length -= length && line[length - 1] == '\r';
        if (!body.size && (!length || *line == '#'))
            continue;
        size_t indent = is_continued ? strspn(line, " \t") : 0;
        if (body.size && !is_continued)
            buffer_append(&body, "\n", 1);
        is_continued =
            joining == AS_WORDS && length >= indent + 2 && text_starts(line + length - 2, " \\");
        buffer_append(&body, line + indent, length - indent - is_continued);
    }
    while (body.size && body.data[body.size - 1] == '\n')
        body.data[--body.size] = '\0';
    return text_copy(buffer_text(&body));
}

static char *item_text(const char *beside, const json_t *item, enum joining joining,
                       struct error *err)
{
    AUTO_BUFFER struct buffer text = {.limit = FILE_LIMIT};
    bool is_shared = get_member(item, "shared");
    if (json_is_string(item))
        return text_copy(text_of(item));
    if (is_shared && get_member(item, "file")) {
        fail_input(err, "give \"file\" or \"shared\", not both");
        return NULL;
    }
    if (is_shared ? read_shared(get_text(item, "shared"), &text, err) < 0
                  : read_own(beside, get_text(item, "file"), &text, err) < 0)
        return NULL;
    AUTO_FREE char *body = body_of(buffer_text(&text), joining);
    json_auto_t *whole = make_text(body);
    EACH_MEMBER (name, value, get_member(item, "with")) {
        if (!template_uses(whole, name)) {
            fail_input(err, "its shell has no {%.200s} to fill", name);
            return NULL;
        }
    }
    return template_fill(body, get_member(item, "with"));
}

static json_t *joined(const struct document *document, const char *place, const json_t *list,
                      enum joining joining, struct error *err)
{
    AUTO_BUFFER struct buffer all = {.limit = TEMPLATE_LIMIT};
    EACH (item, list) {
        AUTO_FREE char *inner = text_format("%s/%zu", place, item_at);
        AUTO_FREE char *text = item_text(document->path, item, joining, err);
        if (!text) {
            document_fail(document, inner, err, "%s", err->text);
            return NULL;
        }
        if (item_at)
            buffer_append(&all, joining == AS_WORDS ? " " : "\n", 1);
        buffer_append(&all, text, strlen(text));
        if (all.size >= TEMPLATE_LIMIT) {
            document_fail(document, place, err, "filled in, it is above the limit of %zu KiB",
                          TEMPLATE_LIMIT / KIB);
            return NULL;
        }
    }
    return make_text(buffer_text(&all));
}

json_t *shell_command(const struct document *document, const char *place, const json_t *list,
                      struct error *err)
{
    return joined(document, place, list, AS_WORDS, err);
}

int shell_put_in(const struct document *document, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct slots slots = slots_of(&arena, document->root);
    FOR_EACH (slot, slots) {
        json_t *text =
            joined(document, slot->place, get_member(slot->holder, slot->key), slot->joining, err);
        if (!text)
            return -1;
        set_member(slot->holder, slot->key, text);
    }
    return 0;
}

json_t *shell_files_named(const json_t *profile)
{
    AUTO_ARENA struct arena arena = {0};
    struct slots slots = slots_of(&arena, (json_t *)profile);
    json_t *names = json_array();
    FOR_EACH (slot, slots)
        EACH (item, get_member(slot->holder, slot->key))
            if (get_member(item, "file"))
                push_once(names, get_text(item, "file"));
    return names;
}
