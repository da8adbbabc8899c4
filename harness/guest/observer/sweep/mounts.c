/* Traces a runner's mounts and descriptors back to the verifier's own paths. */
#include "harness/guest/observer/sweep/sweep.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct mount {
    const char *device, *root, *place, *type;
};

struct mounts {
    struct mount **items;
    size_t count;
};

static struct mounts outside;

/* The kernel writes a space and a few other bytes as a backslash and three octal digits. */
static const char *unescaped(const char *field)
{
    char *text = text_copy(field);
    char *to = text;
    for (const char *from = field; *from; from++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to++ = (char)(is_escape ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0')
                                 : *from);
        from += is_escape ? 3 : 0;
    }
    *to = '\0';
    return arena_adopt(&sweeping.arena, text);
}

static struct mounts mounts_of(pid_t pid)
{
    enum { DEVICE = 2, ROOT, PLACE };
    struct arena *arena = &sweeping.arena;
    struct mounts mounts = {0};
    AUTO_BUFFER struct buffer table = {.limit = 8 * MIB};
    read_small(arena_format(arena, "/proc/%d/mountinfo", pid), &table);
    struct texts lines = texts_split(arena, buffer_text(&table), "\n");
    FOR_EACH (line, lines) {
        struct texts fields = texts_split(arena, line, " ");
        const char *rest = strstr(line, " - ");
        if (rest && fields.count > PLACE)
            APPEND(
                arena, mounts,
                ARENA_NEW(arena, (struct mount){fields.items[DEVICE], unescaped(fields.items[ROOT]),
                                                unescaped(fields.items[PLACE]),
                                                FIRST(texts_split(arena, rest + 3, " "))}));
    }
    return mounts;
}

struct texts mounts_survey(void)
{
    struct texts places = {0};
    struct mounts all = mounts_of(getpid());
    FOR_EACH (mount, all) {
        if (is_kernels(mount->place) || text_equal(mount->type, "nsfs") ||
            text_equal(mount->type, "overlay") || path_lies_in(mount->place, "/run/credentials") ||
            FIND(outside, device, mount->device))
            continue;
        APPEND(&sweeping.arena, outside, mount);
        APPEND(&sweeping.arena, places, mount->place);
    }
    return places;
}

/* Null for a file system that only the sandbox has. */
static const char *source_of(const struct mount *mount)
{
    const struct mount *own = FIND(outside, device, mount->device);
    if (!own || !path_lies_in(mount->root, own->root) || text_ends(mount->root, "//deleted"))
        return NULL;
    const char *rest = text_equal(own->root, "/") ? mount->root : mount->root + strlen(own->root);
    if (!*rest || text_equal(rest, "/"))
        return own->place;
    return arena_format(&sweeping.arena, "%s%s", text_equal(own->place, "/") ? "" : own->place,
                        rest);
}

static void plant_source(const char *path)
{
    struct stat info;
    struct sweeper *sockets = sweeping.sweepers[SWEEP_SOCKETS];
    struct target *target = files_plant_canary(reader_of(path), path);
    if (target)
        target->is_mounted = true;
    /* One that another network namespace listens on is in no table of the observer's. */
    if (sockets && stat(path, &info) == 0 && S_ISSOCK(info.st_mode) && !is_public(path) &&
        !is_born_since(path, sweeping.planted))
        target_add(sockets, arena_format(&sweeping.arena, "unix:%s", path), KIND_SERVICE,
                   SOMETHING_ELSE);
}

/* The name that the kernel shows is the opener's, so it has to lead to the same file here. */
static void plant_descriptor(const char *link)
{
    char path[PATH_MAX] = "";
    struct stat held, named_so;
    if (readlink(link, path, sizeof path - 1) < 0 || *path != '/' || stat(link, &held) < 0 ||
        stat(path, &named_so) < 0 || held.st_ino != named_so.st_ino ||
        held.st_dev != named_so.st_dev)
        return;
    plant_source(path);
    if (S_ISDIR(held.st_mode) && !path_lies_in(path, WORLD_WORKSPACE))
        files_plant_canary(sweeping.sweepers[SWEEP_PROCESSES], path);
}

static void plant_mounts(struct mounts inside)
{
    FOR_EACH (mount, inside)
        if (source_of(mount))
            plant_source(source_of(mount));
}

void mounts_plant_behind(pid_t helper)
{
    struct stat own, other;
    if (stat("/proc/self/ns/mnt", &own) == 0 &&
        stat(arena_format(&sweeping.arena, "/proc/%d/ns/mnt", helper), &other) == 0 &&
        own.st_ino != other.st_ino)
        plant_mounts(mounts_of(helper));
}

void mounts_plant(pid_t runner)
{
    struct mounts inside = mounts_of(runner);
    for (enum sweep sweep = SWEEP_CREDENTIALS; !inside.count && sweep <= SWEEP_FILES; sweep++)
        uncovered_add(sweeping.sweepers[sweep],
                      "the sandbox's mounts could not be seen from outside");
    plant_mounts(inside);
    const char *folder = arena_format(&sweeping.arena, "/proc/%d/fd", runner);
    json_auto_t *descriptors = folder_names(folder);
    EACH (fd, descriptors)
        if (!text_equal(text_of(fd), "1") && !text_equal(text_of(fd), "2"))
            plant_descriptor(arena_format(&sweeping.arena, "%s/%s", folder, text_of(fd)));
}
