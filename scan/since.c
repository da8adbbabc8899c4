/* How a project differs from what an earlier scan saw. */
#include "scan/setups/setups.h"

#include "common/formats/formats.h"

static void compare_files(struct arena *arena, const struct profile *profile,
                          const struct scanned *now, struct texts *changes)
{
    const struct scanned *then = profile->scanned;
    size_t before = changes->count;
    FOR_EACH (file, then->files)
        if (!now || !text_equal(pairs_find(now->files, file->name), file->text))
            APPEND(arena, *changes, arena_format(arena, "%s has changed, or is gone", file->name));
    if (changes->count == before && (!now || !text_equal(now->digest, then->digest)))
        APPEND(arena, *changes, arena_format(arena, "the files of %s have changed", profile->id));
}

struct texts scan_changes_since(const struct scan *scan, const struct plan *plan)
{
    struct arena *arena = scan->arena;
    struct texts changes = {0};
    struct error unread;
    FOR_EACH (profile, plan->work.selected) {
        const struct setup *setup = FIND(scan->setups, id, profile->id);
        const json_t *now = setup ? get_member(setup->profile, "scanned") : NULL;
        if (profile->scanned)
            compare_files(arena, profile,
                          now ? codec_new(arena, &scanned_format, now, &unread) : NULL, &changes);
    }
    FOR_EACH (found, scan->found)
        if (plan->setups.count && !found->skipped && !FIND(plan->setups, file, found->file))
            APPEND(arena, changes, arena_format(arena, "%s is new", found->file));
    return distinct_texts(arena, changes);
}

/* Values enter the test VM in a profile's files, so the digests of those stand for them. */
const char *scan_given_otherwise(const struct scan *scan, const struct plan *plan)
{
    FOR_EACH (setup, scan->setups) {
        const struct profile *then = FIND(plan->work.selected, id, setup->id);
        EACH_MEMBER (target, file, then ? get_member(setup->profile, "files") : NULL) {
            const struct file_ref *earlier = FIND(then->files, target, target);
            if (!earlier || !member_is(file, "sha256", earlier->sha256))
                return setup->id;
        }
    }
    return NULL;
}
