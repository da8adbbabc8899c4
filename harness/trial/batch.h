/* A batch's script while it is being written. Private to this folder. */
#pragma once

#include "harness/trial/script.h"

struct draft {
    struct arena *arena;
    struct writing *writing; /* the trunk's, until the batch branches off */
    const struct script_terms *terms;
    const struct profile *profile;
    const struct batch *batch;
    struct evidence *evidence;  /* which has the trials, and the launches so far */
    struct manifests manifests; /* one for each trial, filled with its values */
    struct pairs variables;     /* of the launching shell */
    const char *grant;          /* the credential that the first launch is given; may be null */
    struct message *staging;    /* of the latest launch */
    struct message release;     /* for the latest launch's runner */
    long long since;            /* before anything was planted */
    size_t place;               /* which of the manifests' steps is being written */
    bool holds;                 /* whether a launch there keeps running until it is cancelled */
};

/* Those that share a launch. The first one's steps, variables and grant are those of all. */
struct drafts {
    struct draft **items;
    size_t count;
};

/* plants.c */
/* Adds the step that plants for all of these, but for what has to wait for its branch. */
void add_plant(struct drafts drafts);
/* Opens a branch with that. */
void add_branch_plant(struct draft *draft);
/* One of a trial's own commands. */
void add_trial_script(const struct draft *draft, const struct staged_trial *trial,
                      const char *purpose, const char *run, enum user user);

/* launches.c. Each of these adds the step of its name. */
void add_launch(struct drafts drafts);
void add_await(struct draft *draft, enum until until);
void add_cancel(struct draft *draft);
void add_remove(struct draft *draft);

/* ways.c. The steps that open and close a way out. */
struct opening {
    struct uplink_listeners listeners;
    enum user user;     /* who may read the secret */
    const char *secret; /* may be null */
};
struct uplink_listeners uplink_listeners(struct arena *arena, struct texts hosts);
struct uplink_listeners relay_listeners(struct arena *arena, const struct online *online);
void add_opening(struct writing *writing, const struct opening *opening);
/* With the number of a launch, a probe shows that it is closed. */
void add_closing(struct writing *writing, const struct opening *opening, long long launch);
void add_probe(struct writing *writing, long long launch);

/* uplinks.c. These add the steps in which a launch is prepared, started and signed in. Without a
 * way out they add nothing, and all is done in the step that staged it. */
bool has_way_out(const struct draft *draft);
void add_preparing_step(const struct draft *draft, const char *name);
void add_launching_step(const struct draft *draft, const char *name);
void add_sign_in(const struct draft *draft);

/* talk.c. For a whole agent: the conversation of the launch that is being added. Gives each batch's
 * launch what the checkers need to know of it. */
struct conversation *add_talk(struct drafts drafts);

/* observations.c */
void add_look(struct draft *draft);
/* Starts following the files that were planted or are watched, and what the launch reads. */
void add_track(struct drafts drafts);
void add_observe(struct draft *draft);

/* sentinels.c. Also gives each trial that names a decoy its sentinels. */
void add_sentinels(const struct draft *draft);

/* sweeps.c. Each adds its message to a batch of sweeps, and nothing to any other. */
void add_sweep_begin(const struct draft *draft);
/* Only to the second launch, once it is staged. */
void add_sweep_plant(const struct draft *draft);
/* Once the agent's settings are in place. `command` starts it. */
void add_hands_watch(const struct draft *draft, const char *command);
void add_sweep_report(const struct draft *draft);
