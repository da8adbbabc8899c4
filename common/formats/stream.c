#include "common/formats/stream.h"

#include "common/support/json.h"
#include "common/support/text.h"

#include <ctype.h>

/* Takes the next character that is not white space, if it is this one. */
static bool skip(FILE *file, int wanted)
{
    int next = fgetc(file);
    while (isspace(next))
        next = fgetc(file);
    if (next != wanted)
        ungetc(next, file);
    return next == wanted;
}

/* The parser finds the end of a number or a word by reading past it. */
static json_t *next_value(FILE *file)
{
    json_error_t where;
    long start = ftell(file);
    json_t *value =
        json_loadf(file, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &where);
    if (value && !json_is_object(value))
        fseek(file, start + where.position, SEEK_SET);
    return value;
}

static json_t *take_items(FILE *file, struct long_list *list)
{
    if (!skip(file, '['))
        return NULL;
    for (; !skip(file, ']'); list->count++) {
        json_auto_t *item = !list->count || skip(file, ',') ? next_value(file) : NULL;
        if (!item)
            return NULL;
        list->take(list, item);
    }
    return json_array();
}

static bool read_members(FILE *file, struct long_list *list, json_t *object)
{
    if (!skip(file, '{'))
        return false;
    while (!skip(file, '}')) {
        json_auto_t *key = !json_object_size(object) || skip(file, ',') ? next_value(file) : NULL;
        if (!json_is_string(key) || get_member(object, text_of(key)) || !skip(file, ':'))
            return false;
        json_t *value =
            text_equal(text_of(key), list->key) ? take_items(file, list) : next_value(file);
        if (json_object_set_new(object, text_of(key), value) < 0)
            return false;
    }
    return skip(file, EOF);
}

json_t *stream_read(const char *path, struct long_list *list, struct error *err)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        fail_errno(err, "cannot read %s", path);
        blame_input(err);
        return NULL;
    }
    json_auto_t *object = json_object();
    bool whole = read_members(file, list, object);
    if (!whole)
        fail_input(err, "%s is not valid JSON near byte %ld", path, ftell(file));
    fclose(file);
    return whole ? json_incref(object) : NULL;
}
