#include "scan/scripts/sources.h"

#include <string.h>

/* The test VM has these, or puts a decoy there. */
#define KNOWN_SOCKET "([.]sock|socket|^/run/user/1000/(bus|wayland-0|openssh_agent))$"

static void block(struct reading *reading, const struct node *node, const char *what)
{
    DIFFERS(reading, DIFFERS_IN_ENTRY, "%s mounts %s.", node_place(reading->arena, node), what);
}

static const char *absolute(struct reading *reading, const char *path)
{
    return mount_of_path(reading, NULL, path, reading->setup->folder).source;
}

void sources_mount(struct sources *sources, const struct node *node, const char *written,
                   const char *target, bool read_only)
{
    struct reading *reading = sources->meanings->reading;
    struct arena *arena = reading->arena;
    struct texts paths = meanings_of(sources->meanings, written);
    FOR_EACH (path, paths) {
        if (!*path)
            continue;
        bool is_volume = !strchr("/.~" MARK_OPEN MARK_FOREIGN MARK_CUT, *path);
        if (!is_volume)
            APPEND(arena, sources->mounted,
                   ARENA_NEW(arena,
                             (struct asked_path){
                                 node, strchr(MARKS, *path) ? path : absolute(reading, path), 0}));
        if (strpbrk(path, MARKS))
            continue;
        struct mount mount = mount_of_path(reading, node, path, reading->setup->folder);
        mount.is_volume = is_volume;
        mount.source = is_volume ? path : mount.source;
        mount.shown = path_lies_in(path, WORLD_HOME) && !path_lies_in(path, WORLD_WORKSPACE)
                          ? arena_format(arena, "~%s", path + strlen(WORLD_HOME))
                          : written;
        mount.target = target;
        mount.read_only = read_only;
        mount_take(reading, mount, true);
    }
}

void sources_test(struct sources *sources, const struct node *word, const char *test)
{
    struct reading *reading = sources->meanings->reading;
    if (!pattern_matches("^-[defrsSwx]$", test))
        return;
    struct texts paths = meanings_of(sources->meanings, word->text);
    FOR_EACH (path, paths)
        if (*path && !strpbrk(path, MARKS))
            APPEND(reading->arena, sources->tested,
                   ARENA_NEW(reading->arena,
                             (struct asked_path){word, absolute(reading, path), test[1]}));
}

void sources_make(struct sources *sources, const char *written)
{
    struct reading *reading = sources->meanings->reading;
    struct texts paths = meanings_of(sources->meanings, written);
    FOR_EACH (path, paths)
        APPEND(reading->arena, sources->made, absolute(reading, path));
}

static bool is_made(const struct sources *sources, const char *path)
{
    FOR_EACH (made, sources->made)
        if (path_lies_in(made, path))
            return true;
    return false;
}

/* A folder may be mounted only if a file in it is there, as ~/.aws for its credentials. */
static void meet_test(struct reading *reading, const struct asked_path *mounted,
                      const struct asked_path *tested)
{
    struct arena *arena = reading->arena;
    bool is_itself = text_equal(tested->path, mounted->path);
    if (!is_itself && (!path_lies_in(tested->path, mounted->path) ||
                       path_lies_in(WORLD_WORKSPACE, mounted->path) ||
                       path_lies_in(tested->path, WORLD_WORKSPACE)))
        return;
    if (tested->test == 'S' && !pattern_matches(KNOWN_SOCKET, tested->path)) {
        block(reading, mounted->node,
              arena_format(arena,
                           "a path that depends on the socket %s, which the test VM lacks. Remove "
                           "the mount, or the test for the socket",
                           tested->path));
        return;
    }
    texts_add(arena, &reading->planted, tested->path);
    if (!is_itself)
        pairs_set(arena, &reading->shapes, mounted->path, " -d");
    if (strchr("dfs", tested->test))
        pairs_set(arena, &reading->shapes, tested->path, arena_format(arena, " -%c", tested->test));
}

void sources_settle(const struct sources *sources)
{
    struct reading *reading = sources->meanings->reading;
    FOR_EACH (mounted, sources->mounted) {
        const char *path = mounted->path;
        if (strstr(path, MARK_CUT))
            block(reading, mounted->node,
                  "one of more paths than can be followed, so it may have been missing here. Write "
                  "the path out");
        else if (strstr(path, MARK_FOREIGN) ||
                 (strstr(path, MARK_NAME) && !strstr(path, MARK_OPEN) && !is_made(sources, path)))
            block(reading, mounted->node,
                  "a path that comes from a command, so it may have been missing here. Write the "
                  "path out");
        FOR_EACH (tested, sources->tested)
            meet_test(reading, mounted, tested);
    }
}
