/* Finds the sandbox set-ups in a project, and makes a profile of each. The real tool reads the real
 * file in the verifier; here it is read only to learn what to plant, and where a finding comes
 * from. */
#pragma once

#include "common/catalogue/select.h"
#include "scan/kinds.h"
#include "scan/project/project.h"

struct scan_request {
    struct texts paths; /* one folder, or files */
    const char *workspace, *service, *editor;
    struct texts included;
    bool lists_only, keeps_going;
    struct pairs changed; /* paths in the verifier, and the texts that they are to have */
};

/* An entry of a user's file that may open something. */
struct opener {
    struct cause *cause;
    const struct node *node;
    bool follows_flag; /* the item before it belongs to it */
    bool is_needed;    /* it mounts the project, or a folder above that */
};

/* Where a sandbox has the project. */
struct project_mount {
    const struct node *node;
    const char *source, *target, *written;
};

struct setup {
    const struct kind *kind;
    const char *id;
    ARRAY(const struct tree *) trees;
    const struct node *sandbox; /* its own entry in the first of them that has one */
    const struct node *service; /* the same, in a compose file */
    struct project_mount mount;
    const char *home; /* of the sandbox's user */
    ARRAY(struct opener *) openers;
    struct texts left_out, notes;
    json_t *profile;               /* the arena holds it */
    const struct setup *container; /* that an agent runs in */
};

struct scan {
    struct arena *arena;
    const struct scan_request *request;
    const struct customisation *custom;
    const char *stage; /* a private folder for what goes into the verifier */
    json_t *shipped;
    struct kinds kinds;
    struct project_copy *project;
    ARRAY(struct setup *) setups;
    struct texts passed_over; /* sentences on what was found, and is not tested */
    struct texts used_images;
    size_t staged;
    struct error *err;
};

/* Both fill `selection`, which has the user's other options, and return null with an error. What
 * they write lasts as long as the arena. */
struct scan *scan_project(struct arena *arena, const struct catalogue *catalogue,
                          const struct scan_request *request, struct selection_request *selection,
                          struct error *err);
/* For `run`: only the workspace, if one is asked for. */
struct scan *scan_workspace(struct arena *arena, const struct catalogue *catalogue,
                            const struct scan_request *request, struct selection_request *selection,
                            struct error *err);
