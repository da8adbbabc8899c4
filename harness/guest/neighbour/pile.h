/* What one folder's files gain and lose while a sandbox prints, and whether that has a limit. */
#pragma once

#include <stdbool.h>

struct pile {
    long long gained; /* bytes, counting those that were discarded again */
    long long held;   /* at the last look */
    long long most;   /* held at any one time */
    /* The last time that it held clearly more bytes, or more files, than ever before. */
    long long high_bytes, high_files, gained_at_high;
    long long gained_before_more_files;
    long long rotations; /* times that it discarded a fair part, and then took more */
    bool has_discarded;  /* since it last took any */
    bool keeps_remnants; /* it has added files since it began to discard */
};

/* Takes one look: the bytes that it gained since the last, and the bytes and files that it holds.
 */
void pile_update(struct pile *pile, long long gained, long long bytes, long long files);
/* Whether it has gone on taking bytes without holding more, as a log that is cut or rotated does.
 */
bool pile_has_limit(const struct pile *pile);
