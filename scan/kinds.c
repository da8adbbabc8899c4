#include "scan/kinds.h"

#include "common/catalogue/shell_files.h"
#include "common/formats/codec.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <stdlib.h>

static const char *const edit_kind_names[] = {"set",    "append",     "extend", "chain",
                                              "remove", "mount-copy", NULL};

/* clang-format off */
#define STRUCT struct edit
static const struct format edit_format = {FIELDS(
    FIELD_OF("do", kind, VALUE_ENUM, SHAPE_ONE, REQUIRED, edit_kind_names),
    FIELD(place, OPTIONAL),
    FIELD(matches, OPTIONAL),
    FIELD(value, OPTIONAL))};
#undef STRUCT

#define STRUCT struct remedy
static const struct format remedy_format = {FIELDS(
    FIELD(id, REQUIRED),
    FIELD(says, REQUIRED),
    LIST(gaps, OPTIONAL, VALUE_TEXT, NULL),
    LIST(edits, REQUIRED, VALUE_POINTER, &edit_format),
    FIELD(needs_copy, OPTIONAL),
    FIELD(needs_proxy, OPTIONAL),
    FIELD(cuts_network, OPTIONAL))};
#undef STRUCT

#define STRUCT struct gap_rule
static const struct format gap_rule_format = {FIELDS(
    FIELD(matches, REQUIRED),
    LIST(gaps, REQUIRED, VALUE_TEXT, NULL))};
#undef STRUCT

#define STRUCT struct known_feature
static const struct format known_feature_format = {FIELDS(
    FIELD(matches, REQUIRED),
    FIELD(adds, OPTIONAL))};
#undef STRUCT

#define STRUCT struct kind
static const struct format kind_format = {FIELDS(
    FIELD(id, REQUIRED),
    FIELD(summary, REQUIRED),
    FIELD_AS("reader", reader_name, REQUIRED),
    ENUM(syntax, OPTIONAL, syntax_names),
    FIELD(paths, REQUIRED),
    FIELD(maybe, OPTIONAL),
    LIST(recognised_by, OPTIONAL, VALUE_TEXT, NULL),
    FIELD_OF("contains", contains, VALUE_TEXT, SHAPE_ONE_OR_LIST, OPTIONAL, NULL),
    FIELD(folders, OPTIONAL),
    FIELD(kept, OPTIONAL),
    FIELD(why, OPTIONAL),
    FIELD(tool, OPTIONAL),
    FIELD(idle, OPTIONAL),
    FIELD(word, OPTIONAL),
    FIELD(layer, OPTIONAL),
    FIELD(profile, OPTIONAL),
    FIELD(advice_from, OPTIONAL),
    LIST(signs, OPTIONAL, VALUE_POINTER, &gap_rule_format),
    LIST(features, OPTIONAL, VALUE_POINTER, &known_feature_format),
    LIST(remedies, OPTIONAL, VALUE_POINTER, &remedy_format),
    LIST(editors, OPTIONAL, VALUE_POINTER, &remedy_format))};
#undef STRUCT
/* clang-format on */

/* An edit may give its value as "shell", a list like that of a profile's setting. */
static int put_in_shell(const struct document *document, struct error *err)
{
    EACH (remedy, get_member(document->root, "remedies")) {
        EACH (edit, get_member(remedy, "edits")) {
            if (!get_member(edit, "shell"))
                continue;
            AUTO_FREE char *place = text_format("remedies/%zu/edits/%zu/shell", remedy_at, edit_at);
            json_t *command = shell_command(document, place, get_member(edit, "shell"), err);
            if (!command)
                return -1;
            set_member(edit, "value", command);
        }
    }
    return 0;
}

static int load_folder(struct arena *arena, const char *folder, struct kinds *kinds,
                       struct error *err)
{
    json_auto_t *names = folder_names(folder);
    EACH (name, names) {
        const char *path = arena_format(arena, "%s/%s", folder, text_of(name));
        if (!text_ends(path, ".json"))
            continue;
        AUTO_DOCUMENT struct document document = {0};
        if (document_read(&document, path, err) < 0 || put_in_shell(&document, err) < 0)
            return -1;
        struct kind *kind = codec_new(arena, &kind_format, document.root, err);
        if (!kind)
            return fail_within(err, "%s", path);
        for (const struct reader *const *reader = all_readers; *reader; reader++)
            if (text_equal((*reader)->name, kind->reader_name))
                kind->reader = *reader;
        if (!kind->reader)
            return fail_input(err, "%s: no reader is called \"%s\"", path, kind->reader_name);
        /* The files of its profile are found beside the file itself, which may be a link. */
        kind->source = arena_adopt(arena, must(realpath(path, NULL)));
        APPEND(arena, *kinds, kind);
    }
    return 0;
}

int kinds_load(struct arena *arena, const char *data, struct kinds *kinds, struct error *err)
{
    struct kinds found = {0};
    json_auto_t *families = folder_names(arena_format(arena, "%s/families", data));
    EACH (family, families)
        if (load_folder(arena, arena_format(arena, "%s/families/%s/setups", data, text_of(family)),
                        &found, err) < 0)
            return -1;
    for (int rank = 0; kinds->count < found.count; rank++)
        FOR_EACH (kind, found)
            if (kind->reader->rank == rank)
                APPEND(arena, *kinds, kind);
    return 0;
}
