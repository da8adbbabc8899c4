/* What a scan can do with a kind of set-up. Each file in readers/ defines one of these tables, and
 * nothing else names it. Any operation may be null. */
#pragma once

#include "common/trees/tree.h"

#include <jansson.h>

struct scan;
struct kind;
struct reading;

/* The files of each set-up, in the order in which they are laid over each other. */
struct file_groups {
    struct texts **items;
    size_t count;
};

/* What `read` returns, with the reason in the scan's error, for a set-up that cannot be tested. */
enum { UNTESTED = 1 };

struct reader {
    const char *name;
    int rank; /* lower ranks read first, and keep the files that they use */
    bool takes_several_documents;
    bool holds_agents;     /* an agent's settings are tested inside the first such set-up */
    bool changes_profiles; /* its kinds have no files, and give `fix` the remedies for profiles */
    /* Whether a file is a set-up. By default, a file that has to be recognised is one if it has an
     * entry that its kind lists. */
    bool (*recognises)(struct arena *arena, const struct tree *tree);
    /* Whether a file with the right name is something else after all. */
    bool (*disowns)(const struct scan *scan, const struct kind *kind, const struct tree *tree);
    /* By default each file is a set-up. One that is left out has to go to found_untested. */
    int (*group)(struct scan *scan, const struct kind *kind, struct texts found,
                 struct file_groups *groups);
    /* Fills the reading's profile. Returns 0, UNTESTED or -1. */
    int (*read)(struct reading *reading, struct texts files);
};

/* Ends with null. */
extern const struct reader *const all_readers[];
