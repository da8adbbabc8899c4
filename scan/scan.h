/* Finds the sandbox set-ups in a project, and makes a profile of each. The real tool reads the real
 * file in the verifier; here it is read only to learn what to plant, and where a finding comes
 * from. */
#pragma once

#include "common/catalogue/registry.h"
#include "common/catalogue/select.h"
#include "scan/kinds.h"
#include "scan/project/project.h"
#include "scan/proxy/allowed.h"

struct scan;

struct scan_request {
    struct texts paths; /* one folder, or files */
    const char *workspace, *service, *editor;
    struct texts included, skipped;
    struct texts variables;   /* each NAME=VALUE */
    struct texts credentials; /* each HOST=VARIABLE */
    bool lists_only, keeps_going;
    struct online online;
    const char *authority_file;
    /* The caller fills these two in for a scan that may download. */
    struct registry *registry;
    const char *authority; /* that file's certificates, or empty */
    /* May be null. Is shown the set-ups as soon as the files are read, before any image is fetched.
     */
    void (*announce)(const struct scan *scan);
    bool packs_later; /* the project's archive stays empty until scan_pack */
    struct pairs
        changed; /* files by their names in the project, and the texts that they are to have */
};

/* An entry of a user's file that may open something. */
struct risk {
    struct cause *cause;
    const struct node *node;
    bool follows_flag;     /* the item before it belongs to it */
    bool is_needed;        /* it mounts the project, or a folder above that */
    bool is_only_firewall; /* it is a command that raises one, and does nothing else */
    const char *key_file;  /* the path of the file in which it passes a variable in; or null */
};

/* Where a sandbox has the project. */
struct project_mount {
    const struct node *node;
    const char *source; /* or the folder that a private copy stands for */
    const char *target;
    bool is_copy;
    bool is_own; /* the scan added it, for the payloads alone */
};

struct setup {
    const struct kind *kind;
    const char *id;
    const char *folder; /* in which its tool is started */
    ARRAY(const struct tree *) trees;
    const struct node *sandbox;      /* its own entry in the first of them that has one */
    const struct node *service;      /* the same, in a compose file */
    const struct kind *service_kind; /* of that file, if the set-up is of another */
    struct nodes other_services;
    const char *compose_flags; /* that name its files, from its folder */
    struct project_mount mount;
    const char *home; /* of the sandbox's user */
    ARRAY(struct risk *) risks;
    struct texts left_out, notes;
    struct texts cautions;          /* what stays open by design, though no payload shows it */
    const char *proxy_folder;       /* of the everyday proxy's settings; null if it has none */
    struct allowed_hosts proxied;   /* what that lets through */
    ARRAY(struct cause *) suspects; /* these four are those of struct scanned */
    bool downloads;
    struct pairs doubts;
    struct texts command_doubts;
    json_t *profile;               /* the arena holds it */
    const struct setup *container; /* that an agent runs in */
};

struct scan {
    struct arena *arena;
    const struct scan_request *request;
    const struct customisation *custom;
    const char *data;  /* the suite's folder */
    const char *stage; /* a private folder for what goes into the verifier */
    json_t *shipped;
    struct kinds kinds;
    struct pairs everyday; /* the files of that sandbox, by their names */
    struct known_keys keys;
    struct project_copy *project;
    struct texts named;           /* the files that the command line names */
    ARRAY(struct setup *) setups; /* those that are tested */
    struct found_setups found;    /* all */
    struct pairs given;           /* by --var */
    struct privacy *privacy;
    struct texts used;        /* each --var and --skip that had an effect */
    struct pairs used_images; /* each with the first file that took it */
    struct texts remarks;     /* sentences for the user, on no set-up */
    const char *outermost;    /* of the folders around the project that a sandbox mounts; or null */
    const struct scan *announced; /* the reading that the request was shown; or null */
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
int scan_pack(const struct scan *scan);

/* Sentences on how the files of a scan's set-ups differ from those of an earlier one. */
struct texts scan_changes_since(const struct scan *scan, const struct plan *plan);
/* The id of a set-up to which the earlier scan gave other values or images, or null. The scan must
 * not be a mere list. */
const char *scan_given_otherwise(const struct scan *scan, const struct plan *plan);
