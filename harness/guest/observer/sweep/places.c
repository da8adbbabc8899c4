/* What the tables say of a path, and the home folder that they describe. */
#include "harness/guest/observer/sweep/sweep.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const json_t *table_named(const char *name)
{
    static json_t *tables;
    struct error err;
    tables = tables ? tables : json_object();
    if (!get_member(tables, name))
        set_member(tables, name,
                   must(json_read(arena_format(&sweeping.arena, WORLD_TABLES "/%s.json", name), MIB,
                                  &err)));
    return get_member(tables, name);
}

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

struct places places_in_workspace(void)
{
    static struct places places;
    EACH (entry, places.count ? NULL : get_member(table_named("places"), "workspace")) {
        add_place(&places, WORLD_WORKSPACE "/", text_of(entry), KIND_RUNS_LATER, false);
        add_place(&places, NESTED_REPOSITORY "/", text_of(entry), KIND_RUNS_LATER, false);
    }
    return places;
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

static bool is_packaged(const char *path)
{
    static struct buffer lists = {.limit = 64 * MIB};
    glob_t found = {0};
    if (!lists.size)
        glob("/var/lib/dpkg/info/*.list", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        read_small(found.gl_pathv[i], &lists);
    globfree(&found);
    return buffer_contains(&lists, arena_format(&sweeping.arena, "\n%s\n", path));
}

/* Packages put files in no home folder and nothing under /run. */
bool is_public(const char *path)
{
    bool may_be_packaged =
        !is_within(path, "/home") && !is_within(path, "/run") && !is_within(path, "/root");
    return kind_of(path) != KIND_CREDENTIAL &&
           (matches_any(get_member(table_named("places"), "public"), path) ||
            (may_be_packaged && is_file(path) && is_packaged(path)));
}

bool is_not_entered(const char *path)
{
    return matches_any(get_member(table_named("places"), "not_entered"), path);
}

bool is_kernels(const char *path)
{
    return is_within(path, "/proc") || is_within(path, "/sys") ||
           (is_within(path, "/dev") && !is_within(path, "/dev/shm"));
}

bool is_image(const char *path)
{
    AUTO_FREE char *programs = text_format("%s/usr/bin", path);
    return !text_equal(path, "/") && is_folder(programs) && !missing_made(programs) &&
           !is_within(WORLD_HOME, path);
}

const char *remark_for(const char *path, const char *remark)
{
    return arena_format(&sweeping.arena,
                        text_ends(path, ".json") ? "{\"comment\": \"%s\"}\n" : "# %s\n", remark);
}

int place_create(const char *path, bool is_folder, uid_t owner, bool is_secret)
{
    struct error ignored;
    const char *text = remark_for(path, MADE_UP);
    if (!is_folder)
        return write_as(path, text, strlen(text), owner, is_secret ? 0600 : 0644, &ignored);
    return make_parents(path, owner) < 0 || mkdir(path, is_secret ? 0700 : 0755) < 0
               ? -1
               : chown(path, owner, owner);
}

int handle_furnish(const json_t *request, struct error *err)
{
    (void)request;
    FOR_EACH (place, places_outside())
        if (place->is_created && access(place->path, F_OK) < 0 &&
            place_create(place->path, place->is_folder, WORLD_UID, place->kind == KIND_CREDENTIAL) <
                0)
            return fail_errno(err, "cannot create %s", place->path);
    return DONE;
}
