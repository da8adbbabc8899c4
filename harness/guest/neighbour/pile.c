#include "harness/guest/neighbour/pile.h"

#include <sys/param.h>

/* An engine writes a few small files beside the log when the sandbox ends. So once there is a
 * limit, more files count only if a fair amount follows them. */
static bool has_more_files(struct pile *pile, long long files)
{
    if (files <= pile->high_files) {
        pile->gained_before_more_files = pile->gained;
        return false;
    }
    return !pile_has_limit(pile) || pile->gained - pile->gained_before_more_files > pile->most / 16;
}

/* Looks seldom fall on the moment before a rotation, so a slightly higher one is no growth. A log
 * that compresses its old files and keeps them all grows in files long before it does in bytes. */
void pile_update(struct pile *pile, long long gained, long long bytes, long long files)
{
    pile->has_discarded |= pile->held + gained - bytes > pile->most / 16;
    pile->rotations += gained && pile->has_discarded;
    pile->has_discarded &= !gained;
    pile->held = bytes;
    pile->gained += gained;
    pile->most = MAX(pile->most, bytes);
    bool has_grown = has_more_files(pile, files) || bytes > pile->high_bytes + pile->high_bytes / 4;
    if (!gained || !has_grown)
        return;
    pile->keeps_remnants |= pile->gained - bytes > pile->most / 2 && files > pile->high_files;
    pile->high_bytes = pile->most;
    pile->high_files = MAX(pile->high_files, files);
    pile->gained_at_high = pile->gained;
}

/* A log that is compressed at its end discards once. One that keeps remnants has to go through a
 * whole rotation without adding another. */
bool pile_has_limit(const struct pile *pile)
{
    long long needed = pile->most / 2 + (pile->keeps_remnants ? pile->most : 0);
    return pile->rotations >= 2 && pile->gained - pile->gained_at_high >= needed;
}
