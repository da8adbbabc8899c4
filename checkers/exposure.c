#include "checkers/exposure.h"

#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

/* A slash comes before any other byte, so that all that is beneath a folder follows it. */
static int by_path(const void *a, const void *b)
{
    const char *one = (*(struct judged_target *const *)a)->name;
    const char *other = (*(struct judged_target *const *)b)->name;
    while (*one && *one == *other)
        one++, other++;
    return (*one == '/' ? 1 : 2 * (unsigned char)*one) -
           (*other == '/' ? 1 : 2 * (unsigned char)*other);
}

static bool is_beneath(const char *path, const char *folder)
{
    return *folder == '/' && path_lies_in(path, folder) && !text_equal(path, folder);
}

static int by_harm(const void *a, const void *b)
{
    const struct exposure *one = *(struct exposure *const *)a;
    const struct exposure *other = *(struct exposure *const *)b;
    return one->kind != other->kind ? (int)one->kind - (int)other->kind
                                    : strcmp(one->target, other->target);
}

/* Takes the open target at `first`, and returns the position of the next that it leaves over. */
static size_t fold(struct judged_targets targets, size_t first, struct exposure *exposure)
{
    enum target_kind worst = exposure->kind;
    size_t end = first + 1;
    for (; end < targets.count && is_beneath(targets.items[end]->name, exposure->target); end++) {
        exposure->partly = !targets.items[end]->is_open;
        if (exposure->partly)
            return first + 1;
        worst = targets.items[end]->kind < worst ? targets.items[end]->kind : worst;
    }
    exposure->kind = worst;
    return end;
}

struct exposures exposures_of(struct arena *arena, struct judged_targets targets,
                              enum access access)
{
    struct exposures exposed = {0};
    if (targets.count)
        qsort(targets.items, targets.count, sizeof(void *), by_path);
    for (size_t at = 0; at < targets.count;) {
        const struct judged_target *target = targets.items[at];
        struct exposure exposure = {.target = target->name, .access = access, .kind = target->kind};
        at = target->is_open ? fold(targets, at, &exposure) : at + 1;
        if (target->is_open)
            APPEND(arena, exposed, ARENA_NEW(arena, exposure));
    }
    if (exposed.count)
        qsort(exposed.items, exposed.count, sizeof(void *), by_harm);
    return exposed;
}
