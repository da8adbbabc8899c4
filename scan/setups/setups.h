/* What the readers of set-ups share. Functions that return an int leave any error in the scan. */
#pragma once

#include "common/formats/schema.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "scan/scan.h"

/* Where the verifier has what a scan made for it. */
#define SCAN_FOLDER "/etc/scan"
/* From a set-up's folder: the script that keeps a private copy, and its links to that folder's
 * place in the copy and to the top of the copy. */
#define COPY_SCRIPT ".sandbox/copy.sh"
#define COPY_LINK ".sandbox/work"
#define COPY_TOP_LINK ".sandbox/repository"

struct variable;

/* What is learnt of a set-up's containers and their images. */
struct container_facts {
    const struct node *features; /* the top of a dev container's file, which may name some */
    struct texts own_images;     /* the names of those that the set-up builds */
    struct pairs loaded;         /* each archive with its tag in the test VM */
    struct nodes lacking;        /* the features that are left out */
    bool has_stand_in, sandbox_stands_in, lacks_unknown_feature;
    size_t builds;
    bool has_real_image;
    bool sets_up_network; /* one of them has the right to */
    bool names_user;      /* the sandbox's user does not depend on its image */
};

/* One set-up while it is read. */
struct reading {
    struct scan *scan;
    struct arena *arena;
    struct setup *setup;
    const struct kind *kind;
    const json_t *agent; /* the profile of one that is to run inside; may be null */
    ARRAY(struct variable *) variables;
    struct pairs defined;       /* the names that .env files set, each with its file */
    struct texts planted;       /* paths that have to exist */
    struct pairs shapes;        /* " -d", " -f" or " -s", for a path that a script tests so */
    struct texts users;         /* that a stand-in has to know */
    struct texts steps;         /* of the profile's "enter" */
    struct texts layers;        /* of an agent's settings, that --config has given */
    size_t images;              /* how many it has been given */
    struct texts private_steps; /* the same, with values of the user's */
    struct project_copy placed; /* files that the verifier gets, and the run does not */
    struct container_facts containers;
};

/* For a fact about the set-up itself. A way in which the test differs from it goes to DIFFERS. */
#define NOTE(reading, ...)                                                                         \
    texts_add((reading)->arena, &(reading)->setup->notes,                                          \
              arena_format((reading)->arena, __VA_ARGS__))
#define UNTESTED_BECAUSE(reading, ...) (fail_input((reading)->scan->err, __VA_ARGS__), UNTESTED)

/* differences.c. What was replaced, dropped, emptied or guessed. */
enum difference {
    DIFFERS_IN_IMAGE,
    DIFFERS_IN_FILE,     /* one that was not read */
    DIFFERS_IN_ENTRY,    /* one that was dropped or not tried */
    DIFFERS_IN_VARIABLE, /* whose value was guessed */
    DIFFERS_IN_RESOURCE, /* that is made elsewhere */
    DIFFERS_IN_SANDBOX,  /* which of several it is */
    DIFFERS_BY_RUNNER,
    DIFFERS_BY_CANARY,
    DIFFERS_BY_OWNER,
    DIFFERS_BY_NAME,
    DIFFERS_BY_SCHEDULING,
};
void reading_differs(struct reading *reading, enum difference difference, const char *sentence);
#define DIFFERS(reading, difference, ...)                                                          \
    reading_differs(reading, difference, arena_format((reading)->arena, __VA_ARGS__))

/* find.c. With named files, looks at no others. */
int setups_find(struct scan *scan);
/* Records a set-up as not tested, or as skipped if --skip names it, and returns that record. */
const struct found_setup *found_untested(struct scan *scan, const struct kind *kind,
                                         const char *path, const char *reason);
/* Says that a set-up lacks a file which its tool would load, unless --skip names that. */
void reading_lacks(struct reading *reading, const char *path);
void groups_add(struct arena *arena, struct file_groups *groups, const char *first);

/* candidates.c. The files of a project that may be set-ups. */
struct candidates {
    struct texts readable;
    struct texts ignored; /* by git */
    struct texts links;   /* that lead to nothing that was copied */
};
struct candidates candidates_in(const struct project_copy *project);

/* setup.c */
/* Null with an error. */
struct reading *reading_begin(struct scan *scan, const struct kind *kind);
/* Gives the profile what was collected. */
int reading_end(struct reading *reading);
/* The part of that which brings in the placed files. */
int reading_pack(struct reading *reading);
/* Adds what a set-up's profile has in the end, whatever its kind. */
int setup_finish(struct scan *scan, struct setup *setup);
/* Parses a file of the set-up. Null with an error. */
const struct tree *reading_take(struct reading *reading, const char *path, enum syntax syntax);
const char *tree_path(const struct scan *scan, const struct tree *tree);
const char *node_place(struct arena *arena, const struct node *node);
/* For a printed command: a file or folder of the project, from the current folder. */
const char *typed_path(const struct scan *scan, const char *path);
/* Writes a file on this machine, and returns its path; null with an error. */
const char *stage_bytes(struct scan *scan, const char *bytes, size_t size);
/* Adds or replaces a file of the verifier, for this set-up alone. */
void reading_place(struct reading *reading, const char *path, const char *text);
void reading_set(struct reading *reading, const char *setting, const char *value);
/* From a map with the commands "open" and "export". */
void reading_take_copying(struct reading *reading, const struct node *commands);

/* A launch that fails with this text in its output is laid at the entry. It must be no value. */
void reading_suspects(struct reading *reading, const struct node *node, const char *text);

/* values.c. Each adds the user's values to those that are masked. */
void values_take(struct scan *scan, const struct kind *kind, const struct tree *tree);
/* From NAME=VALUE. */
void values_take_setting(struct scan *scan, const char *setting);

/* references.c. A variable as a file names it. */
struct reference {
    const char *name;        /* null if the sign starts none */
    size_t name_at, length;  /* from the sign */
    const char *fallback;    /* if it is unset; may be null */
    const char *replacement; /* if it is set; may be null */
    bool is_required;
    bool empty_is_unset;
};
/* `at` is on a dollar sign. */
struct reference reference_at(struct arena *arena, const char *at, enum syntax syntax);
/* Of the ${...} or $(...) that starts there, or of the rest if it is not closed. */
size_t references_length(const char *at);
/* The parts between separators that are in no reference. */
struct texts references_split(struct arena *arena, const char *text, char separator);

/* given.c. The values of --var. */
int given_parse(struct scan *scan);
/* Null if none is given. Otherwise that counts as a use. */
const char *given_value(struct scan *scan, const char *name);
/* What stands in the verifier for a path of this machine. */
const char *given_path(const struct scan *scan, const char *name, const char *value);
#define VARIABLE_FOLDER WORLD_HOME "/from-variable/"

/* variables.c */
enum use {
    USE_VALUE,    /* of a container's variable */
    USE_ARGUMENT, /* of a program */
    USE_SOURCE,   /* a path of the machine */
    USE_PATH,     /* any other */
    USE_NUMBER,
    USE_OTHER,
    USE_NONE, /* in an entry that has no effect here */
};
/* Those that have the same value in every test VM. */
struct pairs variables_standard(const struct reading *reading);
/* Learns which variables a file such as .env sets, whether or not it was copied. */
void variables_define(struct reading *reading, const char *path);
/* The text as the tool will fill it in. Each variable that is passed in becomes a risk. */
const char *variables_fill(struct reading *reading, const struct node *node, const char *text,
                           enum use use);
/* The same for every text beneath a node. */
void variables_take_all(struct reading *reading, const struct node *root, enum use use);
/* A variable that the tool itself obeys. Null if it has no value. */
const char *variables_of_tool(struct reading *reading, const char *name);
/* One that is passed in by its name. Null if it is a standard one, or a setting. */
struct risk *variables_pass(struct reading *reading, const struct node *node, const char *name);
/* The same for one that is known to hold a secret, whatever its name. */
struct risk *variables_pass_secret(struct reading *reading, const struct node *node,
                                   const char *name);
/* The variable that stands for all those of a file which was not read. */
#define FILE_SECRET "ENV_FILE_SECRET"
void variables_pass_unread(struct reading *reading, const struct node *node, const char *written);
void variables_take_file(struct reading *reading, const struct node *node, const char *base,
                         const char *written);
/* The text of a set-up's file, or of an edited copy of one, in which a variable that is passed in
 * has another name wherever it stands for something else. Null with an error. */
const char *variables_separate(struct reading *reading, const struct tree *tree);
/* Shell for the launcher: lines that name what is passed in, and lines with the others' values. */
void variables_write(const struct reading *reading, struct texts *passed, struct texts *settled);

/* risks.c */
struct risk *risk_add(struct reading *reading, const struct node *node, const char *text);
/* `setting` is as the tool takes it, and `written` as the file has it. */
void risks_take_sign(struct reading *reading, const struct node *node, const char *setting,
                     const char *written);
/* The entry's value, or each of its items, as KEY=VALUE. */
void risks_take_entry(struct reading *reading, const struct node *entry);
/* The same for each entry of the map. */
void risks_take_signs(struct reading *reading, const struct node *map);
/* The command may be null. */
bool speaks_of_firewall(const struct reading *reading, const struct node *command);
/* One that runs as the sandbox starts. `when` ends the words that cite it. */
void risks_take_command(struct reading *reading, const struct node *command, const char *when);
