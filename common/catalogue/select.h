/* Turns what the user asked for into loaded profiles and manifests. */
#pragma once

#include "common/catalogue/catalogue.h"
#include "common/catalogue/privacy.h"
#include "common/model/plan.h"

#include <jansson.h>

/* The user's own set-up of one profile. Each member is the option of that name. */
struct customisation {
    struct texts configs, run_args, guest_packages, guest_files, allow_hosts, images;
    struct texts sandbox_versions;
};

/* A copy of the user's project. */
struct workspace {
    const char *archive;
    const char *folder; /* where work is done, from the top of the copy; may be empty */
    struct texts notes; /* on what was left out */
};

struct selection_request {
    struct texts profiles; /* ids, globs, folders or "all" */
    struct texts payloads; /* likewise; all of them, with the checks, if there are none */
    struct texts proofs;
    const char *wrap, *inside, *name; /* may be null */
    bool as_root;
    bool restaged; /* the folders come from a stored run, so one may have a shipped id */
    struct customisation custom;
    const json_t *scanned;             /* loaded profiles by id, from a scan; may be null */
    struct found_setups setups;        /* all that the scan found */
    const struct workspace *workspace; /* may be null */
    const struct scan_options *scan;   /* may be null */
    struct privacy *privacy;           /* gains what must not be stored; may be null */
    struct texts work;                 /* commands */
    bool with_checks;                  /* even if payloads are named */
};

struct selection {
    struct profiles profiles;
    struct manifests payloads, checks;
    struct manifests probes; /* variants that `validate` adds */
    struct proofs only_proofs;
    struct found_setups setups;
    const struct scan_options *scan;
};

/* Null with an input error. */
struct selection *select_targets(struct arena *arena, const struct catalogue *catalogue,
                                 const struct selection_request *request, struct error *err);
