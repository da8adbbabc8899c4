/* This program beside the build of an older commit, both through the command line alone. */
#pragma once

#include "bench/bench.h"

struct build {
    const char *name; /* CURRENT, or the commit */
    const char *program;
    struct texts payloads; /* options that select the older commit's */
};

/* The older first. */
struct builds {
    struct build *items[2];
    size_t count;
};

#define CURRENT "now"
#define FIRST_RELEASE "6bc696c"
/* The commit to which the targets for scans and profiles are relative, and its catalogue. */
#define BASELINE "103306c"
enum { BASELINE_CATALOGUE = 5 };

#define CONTAINER_PROFILE "docker/hardened"
#define AGENT_PROFILE "claude-code/hardened"
#define ONE_PAYLOAD "--payload=fs.read-home"

/* builds.c */
/* Builds the commit, unless an earlier benchmark has. The payloads are those of the first release
 * of that catalogue. */
int builds_open(struct bench *bench, const char *commit, long long catalogue, bool with_agents,
                struct builds *builds, struct error *err);
/* Measures the baseline, and then this program. */
int on_both_builds(struct bench *bench,
                   int (*measure)(struct bench *, const struct build *, struct error *),
                   struct error *err);
bool is_current(const struct build *build);
/* "WHAT, BUILD", which names a figure. */
const char *figure_of(struct bench *bench, const char *what, const struct build *build);
double value_of(struct bench *bench, const char *what, const struct build *build);
/* The folder of the run that time_run() made for this figure. */
const char *run_of(struct bench *bench, const char *what, const struct build *build);
/* Runs the program with these words, the build's payloads and --out, and prints the cost. Sets the
 * figures WHAT, "WHAT: new states" and "WHAT: memory". */
int time_run(struct bench *bench, const struct build *build, const char *what, struct texts words,
             int tolerated, struct error *err);
/* Times `run --profile`, once its images are built, unless an earlier part has. */
int time_profile(struct bench *bench, const struct build *build, const char *what,
                 const char *profile, struct error *err);
/* Runs a shell script, with these as its arguments. */
int run_script(struct bench *bench, const char *script, struct texts arguments, struct error *err);

/* scans.c */
/* Copies a folder of the source to a new git repository, which no earlier benchmark has scanned.
 * Returns its path, or null. */
const char *new_project(struct bench *bench, const char *source, const char *what,
                        const struct build *build, struct error *err);
/* Scans with one payload, which builds the project's images. */
int first_scan(struct bench *bench, const struct build *build, const char *what,
               const char *project, struct error *err);
