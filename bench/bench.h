/* The benchmark behind docs/performance.md. Times are wall times in milliseconds. */
#pragma once

#include "common/support/error.h"
#include "harness/testbed/testbed.h"

#include <openssl/types.h>

#define SEED_RUN SOURCE_DIR "/tests/released/first/run"
#define PROFILE "bubblewrap/default"

/* The exit status of a run in which some trial is not demonstrated. */
enum { NOT_ALL_DEMONSTRATED = 3 };

struct figure {
    const char *name;
    double value;
};

struct figures {
    struct figure **items;
    size_t count;
};

struct bench {
    struct arena arena;
    bool small;             /* only to see that the benchmark works */
    bool alone;             /* with no older build beside this one */
    const char *folder;     /* for the runs' records */
    struct figures figures; /* from which the targets are judged */
};

/* The parts. Each prints what it measures, and adds its figures. */
int bench_trials(struct bench *bench, struct error *err);
int bench_catalogue(struct bench *bench, struct error *err);
int bench_sweep(struct bench *bench, struct error *err);
int bench_records(struct bench *bench, struct error *err);
int bench_release(struct bench *bench, struct error *err);
int bench_scan(struct bench *bench, struct error *err);
int bench_reuse(struct bench *bench, struct error *err);
int bench_edit(struct bench *bench, struct error *err);
int bench_fix(struct bench *bench, struct error *err);
int bench_container(struct bench *bench, struct error *err);
int bench_agent(struct bench *bench, struct error *err);
int bench_projects(struct bench *bench, struct error *err);
int bench_second_step(struct bench *bench, struct error *err);
int bench_online(struct bench *bench, struct error *err);
int bench_memory(struct bench *bench, struct error *err);
int bench_all(struct bench *bench, struct error *err);

/* runs.c */
int build_images(const struct bench *bench, const char *program, const char *profile,
                 struct error *err);
/* cold.c. The time of one of the plan's batches in a verifier that is booted for it, or -1. */
double time_cold_boot(struct testbed *testbed, const struct machine *machine,
                      const struct batch *batch, struct error *err);
/* floor.c. The time for QEMU alone to restore the machine, have it answer once, and end; or -1. */
double time_floor(const struct testbed *testbed, const struct machine *machine, struct error *err);

/* synthetic.c. Stores and signs a copy of the reference run in which each trial has so many
 * repeats. */
int make_synthetic_run(const char *run, long long repeats, EVP_PKEY *key, struct error *err);

/* command.c */
struct cost {
    double ms, cpu_ms;
    double peak_mb;    /* of the command and all that it starts but QEMU, with shared pages once */
    double largest_mb; /* the exact peak of its largest process */
};
/* A command's words, which last until the end of the block. */
#define WORDS(...)                                                                                 \
    ((struct texts){(const char *[]){__VA_ARGS__},                                                 \
                    sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *)})
/* Runs a command. Its output goes to the folder's `log`.
 * An exit status other than 0 is an error, except for one that is `tolerated`. */
int run_timed(const struct bench *bench, struct texts argv, int tolerated, struct cost *cost,
              struct error *err);

/* steps.c. Prints the mean time of each kind of step in the run's batches, or in those of trials
 * alone. Adds the figures "NAME" and "NAME harness": the mean of all steps, and of the harness's.
 */
int show_steps(struct bench *bench, const char *name, const char *run, bool with_controls,
               struct error *err);

/* targets.c */
/* The figure of this name, which is added as zero if it is absent. */
struct figure *figure_named(struct arena *arena, struct figures *figures, const char *name);
void set_figure(struct bench *bench, const char *name, double value);
void show_time(const char *what, double ms);
void show_targets(const struct bench *bench);
