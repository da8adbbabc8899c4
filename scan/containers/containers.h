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
/* Only the sandbox's own mounts are risks. Null for one that is not, or has no source. */
struct risk *mount_take(struct reading *reading, struct mount mount, bool is_sandbox);
/* For the scan's `outermost`. */
void mounts_note_outermost(struct reading *reading, const char *folder);
/* Has the payloads mounted by themselves if the project is not, and then returns true. Leaves a
 * script in the test VM that prints their folder in the container. */
bool mounts_place_runner(struct reading *reading);
#define OWN_TARGET "/sandsieve"
/* Once all of the sandbox's are taken. */
void mounts_check(struct reading *reading);

/* run_arguments.c. The words of `docker run`. Returns 0 or UNTESTED. */
int run_arguments_take(struct reading *reading, const struct node *list);

/* dockerfile.c */
struct dockerfile {
    struct texts images;  /* that its target needs from a registry */
    struct texts sources; /* patterns for what it takes from its context */
    bool takes_all;       /* of its context, or what cannot be told */
    const char *platform; /* one that the test VM is not; or null */
};
/* `arguments` are those of the build, and `target` may be empty. */
struct dockerfile dockerfile_read(struct arena *arena, const char *text, struct pairs arguments,
                                  const char *target);

/* builds.c. The real tools build in the test VM, from just the files that they need. */
struct build {
    const char *context; /* a path of the test VM, or a URL */
    const char *file;    /* the Dockerfile's path, unless it is written out in `text` */
    const char *text;
    const char *target;
    struct pairs arguments;
    struct pairs contexts; /* more of them, by name */
    struct texts options;  /* more words for `docker build` */
};
/* From the "build" of a compose service or of a dev container. Its paths are from `base`. */
const struct build *build_of(struct reading *reading, const struct node *entry, const char *base,
                             const char *context, const char *file);
/* Each returns 0, UNTESTED or -1. */
int build_image(struct reading *reading, const struct build *build, const char *owner,
                const char *tag);
/* Runs a command in the stage of the images, with these files of the project under $FILES. */
int build_with(struct reading *reading, struct project_copy *files, const char *title,
               const char *command);
/* Adds the file, or all that is in the folder. */
void build_add_files(const struct reading *reading, struct project_copy *files, const char *path);

/* loading.c */
/* Has the test VM's engine load an archive under this tag. Returns 0, UNTESTED or -1. */
int images_load(struct reading *reading, const char *engine, const char *archive, const char *tag,
                struct image_facts *facts);
/* The same for an image of a registry. A list pulls nothing, and leaves `facts` empty. */
int images_pull(struct reading *reading, const char *engine, const char *name, const char *tag,
                struct image_facts *facts);
/* A name with neither a tag nor a digest gets "latest". */
const char *image_with_tag(struct arena *arena, const char *name);
/* UNTESTED unless the test VM can run it. It may be empty. */
int platform_check(struct reading *reading, const char *platform, const char *where);

/* features.c. What a dev container's features and its image's label add to its file. */
struct image;
/* Builds the features that the image lacks, or leaves them out. `label` may be null. */
int features_provide(struct reading *reading, struct image *image, const char *label);
/* The file without its features, and with what the known ones that are left out would add. */
const struct tree *features_replace(struct reading *reading, const struct tree *copy);
/* Takes out of an image's label what `devcontainer build` copied there from the file. Returns the
 * label, or null with an error. */
const char *label_without_file(struct reading *reading, const struct image_facts *facts,
                               const char *tag);
/* Cites the entry for what a label's text, or a feature's, opens. */
void label_take(struct reading *reading, const struct node *entry, const char *label);

/* finishing.c. What follows from all of a set-up's containers together. */
/* For each setting, as KEY=VALUE or --FLAG=VALUE. Returns 0 or UNTESTED. */
int containers_take_setting(struct reading *reading, const struct node *node, const char *setting);
int containers_finish(struct reading *reading);

/* images.c */
struct image_need {
    const struct node *entry; /* that names the image, or else the container's */
    const char *service;      /* empty for a container by itself */
    const char *name;         /* may be empty */
    const char *shown;        /* for the printed command; empty if the name has a variable in it */
    bool is_built, is_sandbox;
    const struct build *recipe; /* null unless it is built, and the scan may download */
    const char *build;  /* a command that makes it under the name that is shown; null to pull it */
    const char *engine; /* takes Docker's `load` and `tag` in the verifier; null for Docker */
};
struct image {
    const char *tag; /* in the verifier */
    bool is_stand_in;
};
/* Returns 0, UNTESTED or -1. */
int images_provide(struct reading *reading, const struct image_need *need, struct image *image);
/* Whether a stand-in is to run as the project's owner, given the words of Docker's options. */
bool images_stand_in_as_owner(struct reading *reading, const char *options);
void images_add_user(struct reading *reading, const char *user);
int images_check_used(const struct scan *scan);
