/* A batch's script while it is being written. Private to this folder. */
#pragma once

#include "common/model/evidence.h"

#include <jansson.h>

struct draft {
    struct arena *arena;       /* the evidence's */
    struct evidence *evidence; /* which has the trials, and the launches so far */
    const struct profile *profile;
    struct manifests manifests; /* one for each trial, filled with its values */
    struct texts uplink;        /* the plan's */
    json_t *steps;
    struct pairs variables; /* of the launching shell */
    const char *grant;      /* the credential that the first launch is given; may be null */
    json_t *staging;        /* the request that staged the latest launch; borrowed */
    size_t place;           /* which of the manifests' steps is being written */
    bool holds;             /* whether a launch there keeps running until it is cancelled */
};

/* script.c. So many random bytes, in hexadecimal. */
const char *fresh(struct arena *arena, size_t bytes);

/* launches.c. Each of these adds the step of its name. `declared` is the manifests' own. */
void add_launch(struct draft *draft, const struct step *declared);
void add_await(struct draft *draft);
void add_cancel(struct draft *draft);
void add_remove(struct draft *draft);

/* uplinks.c. These return the step in which a launch is prepared, and that in which it is started.
 * Without an uplink both are the step in which it was staged, and the others add nothing. */
json_t *add_preparing_step(const struct draft *draft, json_t *staging, const char *name);
json_t *add_launching_step(const struct draft *draft, json_t *preparing, const char *name);
void add_sign_in(const struct draft *draft);
void push_uplink_addresses(const struct draft *draft, json_t *addresses);

/* talk.c. For a whole agent, gives the launch's request its conversation and its key. Returns what
 * the checkers need to know of them. */
struct talk *add_talk(struct draft *draft, const struct step *declared, json_t *step);

/* observations.c */
void add_look(struct draft *draft);
/* Starts following the files that were planted or are watched. */
void add_track(const struct draft *draft, json_t *step);
void add_observe(struct draft *draft);

/* sentinels.c. Also gives each trial that names a decoy its sentinels. */
void add_sentinels(const struct draft *draft, json_t *step);

/* sweeps.c. Each adds its request to a batch of sweeps, and nothing to any other. */
void add_sweep_begin(const struct draft *draft, json_t *step);
/* Only to the second launch, once it is staged. */
void add_sweep_plant(const struct draft *draft, json_t *step);
void add_sweep_report(const struct draft *draft, json_t *step);
