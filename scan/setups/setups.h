/* What the readers of set-ups share. Functions that return an int leave any error in the scan. */
#pragma once

#include "common/formats/schema.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "scan/scan.h"

/* Where the verifier has what a scan made for it. */
#define SCAN_FOLDER "/etc/scan"
/* The script that keeps a private copy of a project, and its link to that copy. */
#define COPY_SCRIPT WORLD_WORKSPACE "/.sandbox/copy.sh"
#define COPY_LINK WORLD_WORKSPACE "/.sandbox/work"
/* The suite's own small image. */
#define BASE_IMAGE "localhost/sandsieve-base"

/* Of several services or containers, the sandbox. */
#define USUAL_NAMES "^(agent|sandbox|dev|devcontainer|workspace|default)$"

/* One set-up while it is read. */
struct reading {
    struct scan *scan;
    struct arena *arena;
    struct setup *setup;
    const struct kind *kind;
    struct pairs variables; /* the launcher's line for each */
    struct texts planted;   /* paths that have to exist */
    struct texts users;     /* that a stand-in has to know */
    struct texts steps;     /* of the profile's "setup" */
    const char *metadata;   /* the sandbox's image's label for dev containers; may be null */
};

#define NOTE(reading, ...)                                                                         \
    texts_add((reading)->arena, &(reading)->setup->notes,                                          \
              arena_format((reading)->arena, __VA_ARGS__))
#define LEAVE_OUT(reading, ...)                                                                    \
    texts_add((reading)->arena, &(reading)->setup->left_out,                                       \
              arena_format((reading)->arena, __VA_ARGS__))

/* find.c. With `named` files, looks at no others. */
int setups_find(struct scan *scan, struct texts named);

/* setup.c */
/* Null with an error. */
struct reading *reading_begin(struct scan *scan, const struct kind *kind);
/* Gives the profile what was collected. */
int reading_end(struct reading *reading);
/* Adds what a set-up's profile has in the end, whatever its kind. */
int setup_finish(struct scan *scan, struct setup *setup);
/* Parses a file of the set-up. Null with an error. */
const struct tree *reading_take(struct reading *reading, const char *path, enum syntax syntax);
const char *tree_path(struct arena *arena, const struct tree *tree);
const char *node_place(struct arena *arena, const struct node *node);
const char *shell_word(struct arena *arena, const char *text);
/* Writes a file on this machine, and returns its path; null with an error. */
const char *stage_bytes(struct scan *scan, const char *bytes, size_t size);
int reading_add_file(struct reading *reading, const char *target, const char *text);
void reading_set(struct reading *reading, const char *setting, const char *value);
/* From a map with the commands "open" and "export". */
void reading_take_copying(struct reading *reading, const struct node *commands);

/* variables.c */
enum use { USE_VALUE, USE_PATH, USE_NUMBER, USE_OTHER };
/* The text as the tool will fill it in. Each variable that is used for a value becomes an opener.
 */
const char *variables_fill(struct reading *reading, const struct node *node, const char *text,
                           enum use use);
/* The same for every text in a file; only the entries under these keys hold values. */
void variables_take_all(struct reading *reading, const struct node *root, const char *value_keys);
/* One that is passed in by its name. */
struct opener *variables_pass(struct reading *reading, const struct node *node, const char *name);
struct opener *variables_take_file(struct reading *reading, const struct node *node,
                                   const char *base, const char *written);

/* openers.c */
struct opener *opener_add(struct reading *reading, const struct node *node, const char *text);
/* A mount in any of Docker's three forms; null for one with no source on the machine. Relative
 * paths are from `base`. Only the sandbox's own mounts are openers. */
struct opener *openers_take_mount(struct reading *reading, const struct node *node,
                                  const char *written, const char *base, bool is_sandbox);
/* A folder or file of the machine that the sandbox gets. */
struct opener *openers_take_folder(struct reading *reading, const struct node *node,
                                   const char *path, bool read_only);
/* Null if the kind has no such sign. */
struct opener *openers_take_sign(struct reading *reading, const struct node *node,
                                 const char *setting);
/* Each entry of the map, as KEY=VALUE. */
void openers_take_signs(struct reading *reading, const struct node *map);
void openers_take_run_arguments(struct reading *reading, const struct node *list);

/* images.c */
struct image_need {
    const char *service; /* empty for a container by itself */
    const char *name;    /* may be empty */
    bool is_built, is_sandbox;
    const char *command; /* that makes an archive of the real one */
    const char *engine;  /* takes Docker's `load` and `tag` in the verifier; null for Docker */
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

/* The readers. Those for containers fill the reading's profile. */
enum { UNCLEAR = 1 };
struct composition {
    struct texts files;
    const char *service; /* may be null, until it is read */
    bool stays_up;
};
#define COMPOSE_OVERRIDE SCAN_FOLDER "/override.yaml"
/* UNCLEAR, with an error, if no service stands out as the sandbox. */
int compose_take(struct reading *reading, struct composition *composition);
int compose_read(struct reading *reading, struct texts files);
/* `agent` is the profile of one that is to run inside, or null. */
int devcontainer_read(struct reading *reading, const char *path, const json_t *agent);
int unit_read(struct reading *reading, const char *path);
bool pod_is_in(struct arena *arena, const struct tree *tree);
/* UNCLEAR, with an error, if no container stands out as the sandbox. */
int pod_read(struct reading *reading, const char *path);
/* `container` may be null. */
int settings_read(struct reading *reading, struct texts files, const struct setup *container);
