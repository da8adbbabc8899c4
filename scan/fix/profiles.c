#include "scan/fix/profiles.h"

#include "common/catalogue/profile_loader.h"
#include "common/catalogue/shell_files.h"
#include "common/formats/codec.h"
#include "common/support/file.h"
#include "scan/setups/setups.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct kind *kind_for(const struct scan *scan, const char *base)
{
    FOR_EACH (kind, scan->kinds)
        if (kind->reader->changes_profiles && pattern_matches(kind->paths, base))
            return kind;
    return NULL;
}

static const char *file_of(struct scan *scan, struct texts selected, const char *id)
{
    struct error other;
    FOR_EACH (name, selected) {
        json_auto_t *profile =
            get_member(scan->shipped, name) ? NULL : profile_load_user(name, scan->shipped, &other);
        if (member_is(profile, "id", id))
            return is_folder(name) ? arena_format(scan->arena, "%s/profile.json", name) : name;
    }
    return NULL;
}

static const struct tree *own_tree(struct scan *scan, const char *file)
{
    struct arena *arena = scan->arena;
    AUTO_BUFFER struct buffer bytes = {.limit = MIB};
    const char *here = arena_adopt(arena, must(realpath(".", NULL)));
    if (file_read(file, &bytes, scan->err) < 0)
        return NULL;
    return tree_parse(arena, path_between(arena, here, path_from(arena, here, file)), SYNTAX_JSON,
                      buffer_text(&bytes), bytes.size, scan->err);
}

static const struct tree *new_tree(struct scan *scan, const char *base, const char **id)
{
    struct arena *arena = scan->arena;
    const char *name =
        arena_format(arena, "%s-fixed", texts_join(arena, texts_split(arena, base, "/"), "-"));
    *id = arena_format(arena, "custom/%s", name);
    const char *text = arena_format(
        arena,
        "{\n  \"format\": 1,\n  \"id\": \"%s\",\n  \"extends\": \"%s\",\n  \"settings\": {\n    "
        "\"environment\": %s\n  }\n}\n",
        *id, base,
        arena_adopt(arena,
                    must(json_dumps(get_at(get_member(scan->shipped, base), "settings/environment"),
                                    JSON_ENCODE_ANY))));
    if (access(name, F_OK) == 0) {
        fail_input(scan->err, "%s is already there; run that profile, or move it away", name);
        return NULL;
    }
    return tree_parse(arena, arena_format(arena, "%s/profile.json", name), SYNTAX_JSON, text,
                      strlen(text), scan->err);
}

int profiles_as_setups(struct scan *scan, const struct review *review, struct texts selected,
                       struct pairs *renamed)
{
    struct arena *arena = scan->arena;
    FOR_EACH (column, review->columns) {
        const struct profile *profile = column->profile->profile;
        bool is_shipped = get_member(scan->shipped, profile->id);
        const char *file = is_shipped ? NULL : file_of(scan, selected, profile->id);
        const struct kind *kind = kind_for(scan, is_shipped ? profile->id : profile->extends);
        const char *id = profile->id;
        if (!kind || (!is_shipped && !file))
            return fail_input(scan->err,
                              "fix cannot change %s: it knows scanned set-ups, Docker's profiles, "
                              "bubblewrap/default, and files that extend those. `sandsieve check` "
                              "gives advice for the rest",
                              id);
        const struct tree *tree = file ? own_tree(scan, file) : new_tree(scan, profile->id, &id);
        if (!tree)
            return -1;
        struct setup *setup =
            ARENA_NEW(arena, (struct setup){.kind = kind,
                                            .id = profile->id,
                                            .sandbox = tree->root,
                                            .home = "",
                                            .profile = verbatim_value(profile->stored)});
        APPEND(arena, setup->trees, tree);
        APPEND(arena, scan->setups, setup);
        pairs_set(arena, renamed, profile->id, id);
    }
    return 0;
}

static int stage_file(struct scan *scan, const char *folder, const char *name, const char *text,
                      size_t size)
{
    const char *path = path_from(scan->arena, folder, name);
    if (!path_lies_in(path, folder))
        return fail_input(scan->err, "%s lies outside its profile's folder", name);
    return folder_make(path_parent(scan->arena, path), 0700, scan->err) < 0
               ? -1
               : file_write(path, text, size, 0700, scan->err);
}

/* A profile with no id is called after its file or its folder, so the copy keeps both names. */
static const char *stage_profile(struct scan *scan, const struct setup *setup, struct pairs files)
{
    struct arena *arena = scan->arena;
    const struct tree *tree = setup->sandbox->tree;
    const char *own = path_from(arena, arena_adopt(arena, must(realpath(".", NULL))), tree->name);
    const char *folder = arena_format(arena, "%s/%zu/%s", scan->stage, scan->staged++,
                                      basename(path_parent(arena, own)));
    const char *text = text_or(pairs_find(files, tree->name), tree->text);
    const char *script = pairs_find(files, name_beside(arena, tree->name, "copy.sh"));
    AUTO_DOCUMENT struct document document = {0};
    if (document_parse(&document, tree->name, tree->text, strlen(tree->text), scan->err) < 0)
        return NULL;
    json_auto_t *names = shell_files_named(document.root);
    EACH_MEMBER (target, name, get_member(document.root, "files"))
        push_once(names, text_of(name));
    EACH (name, names) {
        AUTO_BUFFER struct buffer bytes = {.limit = 1024 * MIB};
        AUTO_FREE char *source = file_inside(path_parent(arena, own), text_of(name), scan->err);
        if (!source || file_read(source, &bytes, scan->err) < 0 ||
            stage_file(scan, folder, text_of(name), buffer_text(&bytes), bytes.size) < 0)
            return NULL;
    }
    if (stage_file(scan, folder, basename(own), text, strlen(text)) < 0 ||
        (script && stage_file(scan, folder, "copy.sh", script, strlen(script)) < 0))
        return NULL;
    return text_equal(basename(own), "profile.json") ? folder
                                                     : path_from(arena, folder, basename(own));
}

int profiles_stage(struct scan *scan, struct pairs files, struct selection_request *selection)
{
    selection->profiles = (struct texts){0};
    FOR_EACH (setup, scan->setups) {
        const char *staged = stage_profile(scan, setup, files);
        if (!staged)
            return -1;
        APPEND(scan->arena, selection->profiles, staged);
    }
    return 0;
}
