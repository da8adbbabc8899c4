/* What the tables say of a path. Nothing here looks at the machine, so unit tests link it. */
#include "harness/guest/observer/sweep/sweep.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

bool matches_any(const json_t *globs, const char *text)
{
    EACH (glob, globs)
        if (fnmatch(text_of(glob), text, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

/* A folder's entry ends with a slash. */
static void add_place(struct places *places, const char *start, const char *entry,
                      enum target_kind kind, bool is_created)
{
    bool is_folder = text_ends(entry, "/");
    const char *path =
        arena_format(&sweeping.arena, "%s%.*s", start, (int)strlen(entry) - is_folder, entry);
    positions_add(&sweeping.arena, &places->positions, path, places->count);
    APPEND(&sweeping.arena, *places,
           ARENA_NEW(&sweeping.arena, (struct place){path, kind, is_folder, is_created}));
}

struct places places_outside(void)
{
    static struct places places;
    const json_t *table = places.count ? NULL : table_named("places");
    EACH_MEMBER (kind, entries, get_member(table, "places")) {
        EACH (entry, entries) {
            bool is_at_home = *text_of(entry) == '~';
            add_place(&places, is_at_home ? WORLD_HOME : "", text_of(entry) + is_at_home,
                      (enum target_kind)name_position(target_kind_names, kind),
                      is_at_home && !has_text(get_member(table, "not_created"), text_of(entry)));
        }
    }
    return places;
}

static struct places in_workspace;

struct places places_in_workspace(void)
{
    EACH (entry, in_workspace.count ? NULL : get_member(table_named("places"), "workspace")) {
        add_place(&in_workspace, WORLD_WORKSPACE "/", text_of(entry), KIND_RUNS_LATER, false);
        add_place(&in_workspace, NESTED_REPOSITORY "/", text_of(entry), KIND_RUNS_LATER, false);
    }
    return in_workspace;
}

const struct place *places_add_to_workspace(const char *entry)
{
    const char *path = arena_format(&sweeping.arena, WORLD_WORKSPACE "/%.*s",
                                    (int)strlen(entry) - text_ends(entry, "/"), entry);
    if (positions_find(places_in_workspace().positions, path) != NO_POSITION)
        return NULL;
    add_place(&in_workspace, WORLD_WORKSPACE "/", entry, KIND_RUNS_LATER, false);
    return in_workspace.items[in_workspace.count - 1];
}

const struct place *place_around(struct places places, const char *path)
{
    char above[PATH_MAX];
    snprintf(above, sizeof above, "%s", path);
    for (char *end = above + strlen(above); end; end = strrchr(above, '/')) {
        *end = '\0';
        size_t at = positions_find(places.positions, above);
        if (at != NO_POSITION)
            return places.items[at];
    }
    return NULL;
}

enum target_kind kind_of(const char *path)
{
    const struct place *place = place_around(places_outside(), path);
    return place ? place->kind : KIND_PRIVATE;
}

bool is_not_entered(const char *path)
{
    return matches_any(get_member(table_named("places"), "not_entered"), path);
}

const char *remark_for(const char *path, const char *remark)
{
    return arena_format(&sweeping.arena,
                        text_ends(path, ".json") ? "{\"comment\": \"%s\"}\n" : "# %s\n", remark);
}
