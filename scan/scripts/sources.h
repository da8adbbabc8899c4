/* The paths that a script mounts. It may mount one only if it finds it, so each is made in the test
 * VM as the script expects it, and one that cannot be made blocks approval. */
#pragma once

#include "scan/scripts/meanings.h"

struct asked_path {
    const struct node *node;
    const char *path;
    char test; /* the letter of the test for it, or 0 */
};

struct sources {
    struct meanings *meanings;
    ARRAY(struct asked_path *) mounted, tested;
    struct texts made; /* by the script itself */
};

void sources_mount(struct sources *sources, const struct node *node, const char *written,
                   const char *target, bool read_only);
/* `test` is the word before it, such as -d. */
void sources_test(struct sources *sources, const struct node *word, const char *test);
void sources_make(struct sources *sources, const char *written);
/* Once the whole script has been read. */
void sources_settle(const struct sources *sources);
