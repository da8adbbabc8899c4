/* A batch's script while it is being written. Private to this folder. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { STEP_LIMIT_S = 180 };

struct script {
    const json_t *profile;
    json_t *manifests; /* one for each trial */
    json_t *trials;
    json_t *launches;
    json_t *steps;
    json_t *sentinel;
    json_t *variables; /* of the launching shell */
    json_t *grant;     /* the credential that the first launch is given, if any; borrowed */
    json_t *staging;   /* the request that staged the latest launch; borrowed */
    size_t place;      /* which of the manifests' steps is being written */
    bool holds;        /* whether a launch there keeps running until it is cancelled */
};

/* script.c */
json_t *fresh(size_t bytes);
const char *tag_of(const json_t *trial);

/* Each of these adds the step of its name. `declared` is the manifests' own. */
typedef void step_writer(struct script *script, const json_t *declared);

/* launches.c */
step_writer add_launch, add_await, add_cancel, add_remove;

/* talk.c: for a whole agent, gives the launch's request its conversation and its key, and notes in
 * `launch` what the checkers need to know of them. */
void add_talk(struct script *script, const json_t *declared, json_t *launch, json_t *step);

/* observations.c */
step_writer add_look;
/* Starts following the files that were planted or are watched. */
void add_track(const struct script *script, json_t *step);
void add_observe(struct script *script);

/* sentinels.c: also gives each trial that names a decoy its "sentinels". */
void add_sentinels(const struct script *script, json_t *step);
