#include "harness/workers/pool.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/trial/job.h"
#include "harness/workers/worker.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a job may take beyond its steps' own deadlines before its worker counts as stuck. */
enum { JOB_OVERHEAD_S = 300, UPLOADS_S = 3600 };
#define ANSWER_LIMIT (64 * MIB)

struct slot {
    pid_t supervisor; /* 0 while there is no worker */
    int socket;
    json_t *task; /* borrowed; null while idle */
    long long deadline;
    struct buffer answer;
};

struct pool {
    const struct cache *cache;
    const struct lease *lease;
    const struct uplink *uplink;
    size_t jobs, size;
    struct slot slots[];
};

struct pool *pool_new(const struct cache *cache, const struct lease *lease,
                      const struct uplink *uplink, struct capacity capacity)
{
    size_t size = capacity.jobs + capacity.resting;
    struct pool *pool = must(calloc(1, sizeof *pool + size * sizeof *pool->slots));
    pool->cache = cache;
    pool->lease = lease;
    pool->uplink = uplink;
    pool->jobs = capacity.jobs;
    pool->size = size;
    return pool;
}

static void retire(struct slot *slot)
{
    if (slot->supervisor > 0) {
        close_fd(&slot->socket);
        while (waitpid(slot->supervisor, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    buffer_free(&slot->answer);
    *slot = (struct slot){0};
}

void pool_free(struct pool *pool)
{
    for (size_t i = 0; pool && i < pool->size; i++)
        retire(&pool->slots[i]);
    free(pool);
}

static int assign(struct pool *pool, struct slot *slot, json_t *task, const struct work *work,
                  struct error *err)
{
    if (slot->supervisor <= 0)
        slot->supervisor = worker_start(pool->cache, pool->lease, pool->uplink, &slot->socket, err);
    json_auto_t *job = slot->supervisor < 0 ? NULL : work->begin(task, work->context, err);
    if (!job)
        return -1;
    long long seconds = JOB_OVERHEAD_S + (pool->lease ? UPLOADS_S : 0) + get_number(job, "limit");
    EACH (step, get_member(job, "steps"))
        seconds += get_number(step, "deadline");
    slot->task = task;
    slot->deadline = now_ms() + seconds * 1000;
    slot->answer.limit = ANSWER_LIMIT;
    json_send(slot->socket, job); /* a worker that has gone is noticed when its answer is read */
    return 0;
}

/* The job's answer once it is whole, or null. */
static json_t *take_answer(struct slot *slot, bool readable)
{
    char block[64 * KIB];
    ssize_t got = readable ? read(slot->socket, block, sizeof block) : 0;
    if (got > 0)
        buffer_append(&slot->answer, block, (size_t)got);
    if (got > 0 && block[got - 1] == '\n' && !slot->answer.overflowed) {
        json_t *answer = json_loadb(slot->answer.data, slot->answer.size, 0, NULL);
        buffer_free(&slot->answer);
        if (answer)
            return answer;
    }
    bool stuck = now_ms() > slot->deadline;
    if (!stuck && (!readable || (slot->answer.size && got > 0 && !slot->answer.overflowed)))
        return NULL;
    retire(slot);
    return job_not_run("failed", stuck ? "the worker stopped answering" : "the worker died");
}

static int collect(struct pool *pool, const struct work *work, size_t *finished, struct error *err)
{
    AUTO_FREE struct pollfd *watched = must(calloc(pool->size, sizeof *watched));
    for (size_t i = 0; i < pool->size; i++)
        watched[i] = (struct pollfd){pool->slots[i].task ? pool->slots[i].socket : -1, POLLIN, 0};
    poll(watched, pool->size, 250);
    progress_tick();
    for (size_t i = 0; i < pool->size && !interrupted(); i++) {
        json_t *task = pool->slots[i].task;
        json_auto_t *answer = task ? take_answer(&pool->slots[i], watched[i].revents) : NULL;
        if (!answer)
            continue;
        pool->slots[i].task = NULL;
        ++*finished;
        if (work->finish(task, answer, work->context, err) < 0)
            return -1;
    }
    return interrupted() ? fail(err, "interrupted") : 0;
}

static bool has_free_core(const struct pool *pool)
{
    size_t working = 0;
    for (const struct slot *slot = pool->slots; slot < pool->slots + pool->size; slot++)
        working += slot->task && !text_starts(buffer_text(&slot->answer), JOB_RESTS);
    return working < pool->jobs;
}

static int drive(struct pool *pool, const struct work *work, struct error *err)
{
    for (size_t started = 0, finished = 0; finished < json_array_size(work->tasks);) {
        for (size_t i = 0; i < pool->size && started < json_array_size(work->tasks); i++)
            if (!pool->slots[i].task && has_free_core(pool) &&
                assign(pool, &pool->slots[i], json_array_get(work->tasks, started++), work, err) <
                    0)
                return -1;
        if (collect(pool, work, &finished, err) < 0)
            return -1;
    }
    return 0;
}

int pool_run(struct pool *pool, const struct work *work, struct error *err)
{
    int outcome = drive(pool, work, err);
    for (size_t i = 0; outcome < 0 && i < pool->size; i++)
        retire(&pool->slots[i]);
    return outcome;
}

static json_t *task_is_job(json_t *task, void *context, struct error *err)
{
    (void)context, (void)err;
    return json_incref(task);
}

static int keep_answer(json_t *task, json_t *answer, void *kept, struct error *err)
{
    (void)task, (void)err;
    *(json_t **)kept = json_incref(answer);
    return 0;
}

json_t *pool_ask(struct pool *pool, const json_t *job, struct error *err)
{
    json_t *answer = NULL;
    json_auto_t *tasks = pack_value("[O]", job);
    pool_run(pool, &(struct work){tasks, task_is_job, keep_answer, &answer}, err);
    return answer;
}
