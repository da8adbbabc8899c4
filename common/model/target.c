#include "common/model/target.h"

#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SOCKET_PREFIX "unix:"

enum { NAMED_IN_BRIEF = 8 };

/* A socket's path is part of the tree as a file's is. */
static const char *past_prefix(const char *target)
{
    return target + (text_starts(target, SOCKET_PREFIX) ? strlen(SOCKET_PREFIX) : 0);
}

/* A path with ".." may lead anywhere. */
static bool climbs(const char *target)
{
    return strstr(target, "/../") || text_ends(target, "/..");
}

static bool is_beneath(const char *target, const char *folder)
{
    return *past_prefix(folder) == '/' && !climbs(target) && path_lies_in(target, folder) &&
           !text_equal(target, folder);
}

/* With its home folder written out, and no slash at the end of a folder's name. */
static char *in_full(const char *glob)
{
    const char *path = past_prefix(glob);
    char *full = *path == '~'
                     ? text_format("%.*s" WORLD_HOME "%s", (int)(path - glob), glob, path + 1)
                     : text_copy(glob);
    if (*past_prefix(full) == '/' && text_ends(past_prefix(full) + 1, "/"))
        full[strlen(full) - 1] = '\0';
    return full;
}

/* Brackets belong to IPv6 addresses, and backslashes to systemd's file names. */
static bool matches(const char *glob, const char *target)
{
    AUTO_FREE char *escaped = must(calloc(strlen(glob) + 1, 2));
    for (char *to = escaped; *glob; *to++ = *glob++)
        if (strchr("[\\", *glob))
            *to++ = '\\';
    return fnmatch(escaped, target, *past_prefix(target) == '/' ? FNM_LEADING_DIR : 0) == 0;
}

static bool names_all_beneath(const char *glob, const char *folder)
{
    return text_starts(glob, folder) && !strpbrk(folder, "*?") &&
           text_equal(glob + strlen(folder), "/*");
}

bool target_glob_covers(const char *glob, const char *target)
{
    AUTO_FREE char *full = in_full(glob);
    return !climbs(target) &&
           (matches(full, target) || is_beneath(target, full) || names_all_beneath(full, target));
}

static bool includes(const struct exposure *wider, const struct exposure *exposure)
{
    if (wider->access != exposure->access)
        return false;
    if (text_equal(wider->target, exposure->target))
        return !wider->partly || exposure->partly;
    return !wider->partly && is_beneath(exposure->target, wider->target);
}

bool exposures_include(struct exposures exposures, const struct exposure *exposure)
{
    FOR_EACH (wider, exposures)
        if (includes(wider, exposure))
            return true;
    return false;
}

struct exposures exposures_beyond(struct arena *arena, struct exposures exposures,
                                  struct exposures others)
{
    struct exposures beyond = {0};
    FOR_EACH (exposure, exposures)
        if (!exposures_include(others, exposure))
            APPEND(arena, beyond, exposure);
    return beyond;
}

struct exposures exposures_united(struct arena *arena, struct exposures one, struct exposures other)
{
    struct exposures added = exposures_beyond(arena, other, one);
    const struct exposures parts[] = {exposures_beyond(arena, one, added), added};
    struct exposures united = {0};
    for (enum target_kind kind = 0; target_kind_names[kind]; kind++)
        for (size_t i = 0; i < COUNT(parts); i++)
            FOR_EACH (exposure, parts[i])
                if (exposure->kind == kind)
                    APPEND(arena, united, exposure);
    return united;
}

const char *exposure_name(struct arena *arena, const struct exposure *exposure)
{
    return exposure->partly ? arena_format(arena, "%s (in part)", exposure->target)
                            : exposure->target;
}

struct texts exposure_names(struct arena *arena, struct exposures exposures)
{
    struct texts names = {0};
    FOR_EACH (exposure, exposures)
        APPEND(arena, names, exposure_name(arena, exposure));
    return names;
}

const char *texts_in_brief(struct arena *arena, struct texts texts, const char *separator)
{
    if (texts.count <= NAMED_IN_BRIEF)
        return texts_join(arena, texts, separator);
    struct texts named = {texts.items, NAMED_IN_BRIEF};
    return arena_format(arena, "%s and %zu more", texts_join(arena, named, separator),
                        texts.count - named.count);
}
