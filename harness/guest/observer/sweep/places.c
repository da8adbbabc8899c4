/* The tables' files, what the machine adds to them, and the home folder that they describe. */
#include "harness/guest/observer/sweep/sweep.h"

#include <errno.h>
#include <glob.h>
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
        !path_lies_in(path, "/home") && !path_lies_in(path, "/run") && !path_lies_in(path, "/root");
    return kind_of(path) != KIND_CREDENTIAL &&
           (matches_any(get_member(table_named("places"), "public"), path) ||
            (may_be_packaged && is_file(path) && is_packaged(path)));
}

bool is_kernels(const char *path)
{
    return path_lies_in(path, "/proc") || path_lies_in(path, "/sys") ||
           (path_lies_in(path, "/dev") && !path_lies_in(path, "/dev/shm"));
}

bool is_image(const char *path)
{
    AUTO_FREE char *programs = text_format("%s/usr/bin", path);
    return !text_equal(path, "/") && is_folder(programs) && !missing_made(programs) &&
           !path_lies_in(WORLD_HOME, path);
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

int handle_furnish(const struct message *message, struct error *err)
{
    (void)message;
    FOR_EACH (place, places_outside())
        if (place->is_created && access(place->path, F_OK) < 0 &&
            place_create(place->path, place->is_folder, WORLD_UID, place->kind == KIND_CREDENTIAL) <
                0)
            return fail_errno(err, "cannot create %s", place->path);
    return DONE;
}
