/* The coordinator's workers, and the loop that keeps them busy. */
#pragma once

#include "harness/image/cache.h"
#include "harness/uplink/uplink.h"
#include "harness/workers/lease.h"

struct pool;

struct capacity {
    size_t jobs;    /* verifiers at work */
    size_t resting; /* how many more there may be, beside those that only wait for time to pass */
};

/* Workers start when they are first needed. `lease` is null for the embedded driver, and
 * `uplink` in most runs. */
struct pool *pool_new(const struct cache *cache, const struct lease *lease,
                      const struct uplink *uplink, struct capacity capacity);
/* Ends every worker and waits until its VM is gone. Accepts null. */
void pool_free(struct pool *pool);

struct work {
    json_t *tasks; /* taken in order; `finish` may append more */
    /* Returns the task's job as a new reference, or null with `err` set. */
    json_t *(*begin)(json_t *task, void *context, struct error *err);
    /* A worker that died answers like a job that failed. */
    int (*finish)(json_t *task, json_t *answer, void *context, struct error *err);
    void *context;
};

/* Returns once all tasks have finished, a callback has failed, or the run is interrupted. */
int pool_run(struct pool *pool, const struct work *work, struct error *err);
/* Runs one job, and returns its answer. */
json_t *pool_ask(struct pool *pool, const json_t *job, struct error *err);
