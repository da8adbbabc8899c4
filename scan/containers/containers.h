/* What the readers of containers share. */
#pragma once

#include "scan/setups/setups.h"

/* The suite's own small image. */
#define BASE_IMAGE "localhost/sandsieve-base"

/* sandbox.c. Of several services or containers, the sandbox has one of these names. */
#define USUAL_NAMES "^(agent|sandbox|dev|devcontainer|workspace|default)$"
bool is_like_sandbox(const char *name);
/* The choice is a guess if any other is among the `likely` ones. */
void sandbox_check_guess(struct reading *reading, const char *chosen, struct texts likely);

/* mounts.c */
struct mount {
    const struct node *node;
    const char *source; /* a path of the verifier, or a volume's name; empty if it has none */
    const char *shown;  /* the source as the tool is given it */
    const char *target;
    bool is_volume, read_only;
};
/* A mount in any of Docker's three forms. Relative paths are from `base`. */
struct mount mount_parse(struct reading *reading, const struct node *node, const char *written,
                         const char *base);
/* A folder or file of the machine. */
struct mount mount_of_path(struct reading *reading, const struct node *node, const char *path,
                           const char *base);
/* The folder of the project, or above it, that the mount brings in; or null. */
const char *mount_project_folder(const struct reading *reading, const struct mount *mount);
/* Only the sandbox's own mounts are openers. Null for one that is not, or has no source. */
struct opener *mount_take(struct reading *reading, struct mount mount, bool is_sandbox);
/* For the scan's `outermost`. */
void mounts_note_outermost(struct reading *reading, const char *folder);
/* Once all of the sandbox's are taken. */
void mounts_check(struct reading *reading);

/* run_arguments.c. The words of `docker run`. */
void run_arguments_take(struct reading *reading, const struct node *list);

/* images.c */
struct image_need {
    const struct node *entry; /* that names the image, or else the container's */
    const char *service;      /* empty for a container by itself */
    const char *name;         /* may be empty */
    const char *shown;        /* for the printed command; empty if the name has a variable in it */
    bool is_built, is_sandbox;
    const char *build;  /* a command that makes it under the name that is shown; null to pull it */
    const char *engine; /* takes Docker's `load` and `tag` in the verifier; null for Docker */
};
struct image {
    const char *tag; /* in the verifier */
    bool is_stand_in;
};
int images_provide(struct reading *reading, const struct image_need *need, struct image *image);
/* Whether a stand-in is to run as the project's owner, given the words of Docker's options. */
bool images_stand_in_as_owner(struct reading *reading, const char *options);
void images_add_user(struct reading *reading, const char *user);
int images_check_used(const struct scan *scan);
