#include "harness/guest/neighbour/pile.h"

#include <sys/param.h>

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
    if (!gained || (bytes <= pile->high_bytes + pile->high_bytes / 4 && files <= pile->high_files))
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
