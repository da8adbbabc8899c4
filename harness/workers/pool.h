/* The coordinator's workers, and the loop that keeps them busy. */
#pragma once

#include "common/catalogue/privacy.h"
#include "harness/image/cache.h"
#include "harness/trial/job.h"
#include "harness/uplink/uplink.h"
#include "harness/workers/lease.h"

struct pool;

struct capacity {
    size_t jobs;    /* verifiers at work */
    size_t resting; /* how many more there may be, beside those that only wait for time to pass */
};

/* All but the cache may be null. */
struct pool_terms {
    const struct cache *cache;
    const struct lease *lease; /* of a daemon */
    const struct uplink *uplink;
    const struct privacy *privacy; /* whose values take their stand-ins' places in each job */
};

/* Workers start when they are first needed. */
struct pool *pool_new(struct pool_terms terms, struct capacity capacity);
/* Ends every worker and waits until its VM is gone. Accepts null. */
void pool_free(struct pool *pool);

struct assignment {
    const struct job *job;
    struct arena *arena; /* for its result */
    void *task;          /* the caller's own */
};

struct work {
    /* Returns 1 with the next assignment, 0 if none is ready, or -1. */
    int (*next)(void *context, struct assignment *assignment, struct error *err);
    /* A worker that died has the result of a job that failed. */
    int (*finish)(void *context, void *task, struct job_result *result, struct error *err);
    void *context;
};

/* Returns once nothing runs and nothing is ready, a callback has failed, or the run is interrupted.
 */
int pool_run(struct pool *pool, const struct work *work, struct error *err);
/* Runs one job. Null with an error. */
struct job_result *pool_ask(struct arena *arena, struct pool *pool, const struct job *job,
                            struct error *err);
