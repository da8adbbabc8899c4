#include "harness/workers/pool.h"

#include "common/formats/codec.h"
#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/json.h"
#include "common/support/mask.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/workers/worker.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a job may take beyond its steps' own deadlines before its worker counts as stuck. */
enum { JOB_OVERHEAD_S = 300, UPLOADS_S = 3600, PROGRESS_LIMIT = 120 };
#define ANSWER_LIMIT (64 * MIB)

struct slot {
    pid_t supervisor; /* 0 while there is no worker */
    int socket;
    struct assignment assigned; /* without a job while it is idle */
    long long deadline;
    struct buffer answer;
};

struct pool {
    struct pool_terms terms;
    size_t jobs, size;
    struct slot slots[];
};

struct pool *pool_new(struct pool_terms terms, struct capacity capacity)
{
    size_t size = capacity.jobs + capacity.resting;
    struct pool *pool = must(calloc(1, sizeof *pool + size * sizeof *pool->slots));
    pool->terms = terms;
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

/* A worker that has gone is noticed when its result is read. */
static void send_job(const struct pool *pool, const struct slot *slot)
{
    json_auto_t *planned = codec_write(&job_format, slot->assigned.job);
    json_auto_t *revealed = privacy_reveal_all(pool->terms.privacy, planned);
    json_send(slot->socket, revealed);
}

/* As the work's `next`. */
static int assign(struct pool *pool, struct slot *slot, const struct work *work, struct error *err)
{
    const struct pool_terms *terms = &pool->terms;
    struct assignment assignment;
    int found = work->next(work->context, &assignment, err);
    if (found <= 0)
        return found;
    if (slot->supervisor <= 0)
        slot->supervisor =
            worker_start(terms->cache, terms->lease, terms->uplink, &slot->socket, err);
    if (slot->supervisor < 0)
        return -1;
    long long seconds =
        JOB_OVERHEAD_S + (terms->lease ? UPLOADS_S : 0) + assignment.job->boot_limit_s;
    FOR_EACH (step, assignment.job->steps)
        seconds += step->deadline_s;
    slot->assigned = assignment;
    slot->deadline = now_ms() + seconds * 1000;
    slot->answer.limit = ANSWER_LIMIT;
    send_job(pool, slot);
    return 1;
}

/* The lines are the test VM's, and may repeat the user's values. */
static void tell_progress(const struct pool *pool, struct buffer lines)
{
    AUTO_ARENA struct arena arena = {0};
    if (pool->terms.privacy && lines.size)
        mask_apply(mask_new(&arena, privacy_pieces(&arena, pool->terms.privacy)), lines.data,
                   lines.size);
    struct texts each = texts_split(&arena, buffer_text(&lines), "\n");
    FOR_EACH (line, each)
        if (*line)
            progress_note("  %s", arena_adopt(&arena, text_excerpt(line, PROGRESS_LIMIT)));
}

/* The job's result once it is whole, or null. */
static struct job_result *take_result(const struct pool *pool, struct slot *slot, bool readable)
{
    char block[64 * KIB];
    struct arena *arena = slot->assigned.arena;
    AUTO_BUFFER struct buffer line = {.limit = ANSWER_LIMIT};
    ssize_t got = readable ? read(slot->socket, block, sizeof block) : 0;
    if (got > 0)
        buffer_append(&slot->answer, block, (size_t)got);
    bool is_alive = !readable || (got > 0 && !slot->answer.overflowed);
    while (is_alive && got > 0 && memchr(block, '\n', (size_t)got) &&
           buffer_take_line(&slot->answer, &line)) {
        struct error damaged;
        struct job_result *result =
            codec_parse(arena, &job_result_format, buffer_text(&line), &damaged);
        if (result && !result->is_interim) {
            buffer_free(&slot->answer);
            return result;
        }
        if (result)
            tell_progress(pool, result->console);
        is_alive = result;
    }
    bool stuck = now_ms() > slot->deadline;
    if (!stuck && is_alive)
        return NULL;
    retire(slot);
    return job_not_run(arena, ENDING_FAILED,
                       stuck ? "the worker stopped answering" : "the worker died");
}

static int collect(struct pool *pool, const struct work *work, struct error *err)
{
    AUTO_FREE struct pollfd *watched = must(calloc(pool->size, sizeof *watched));
    for (size_t i = 0; i < pool->size; i++)
        watched[i] =
            (struct pollfd){pool->slots[i].assigned.job ? pool->slots[i].socket : -1, POLLIN, 0};
    poll(watched, pool->size, 250);
    progress_tick();
    for (size_t i = 0; i < pool->size && !interrupted(); i++) {
        const struct assignment assigned = pool->slots[i].assigned;
        struct job_result *result =
            assigned.job ? take_result(pool, &pool->slots[i], watched[i].revents) : NULL;
        if (!result)
            continue;
        pool->slots[i].assigned.job = NULL;
        if (work->finish(work->context, assigned.task, result, err) < 0)
            return -1;
    }
    return interrupted() ? fail(err, "interrupted") : 0;
}

static size_t count_busy(const struct pool *pool, bool with_resting)
{
    size_t busy = 0;
    for (const struct slot *slot = pool->slots; slot < pool->slots + pool->size; slot++)
        busy += slot->assigned.job &&
                (with_resting || !text_starts(buffer_text(&slot->answer), JOB_RESTS));
    return busy;
}

static int drive(struct pool *pool, const struct work *work, struct error *err)
{
    for (;;) {
        int found = 1;
        for (size_t i = 0; i < pool->size && found > 0; i++)
            if (!pool->slots[i].assigned.job && count_busy(pool, false) < pool->jobs)
                found = assign(pool, &pool->slots[i], work, err);
        if (found < 0)
            return -1;
        if (!count_busy(pool, true))
            return 0;
        if (collect(pool, work, err) < 0)
            return -1;
    }
}

int pool_run(struct pool *pool, const struct work *work, struct error *err)
{
    int outcome = drive(pool, work, err);
    for (size_t i = 0; outcome < 0 && i < pool->size; i++)
        retire(&pool->slots[i]);
    return outcome;
}

struct question {
    struct assignment assignment; /* without a job once it has been given out */
    struct job_result *result;
};

static int give_question(void *context, struct assignment *assignment, struct error *err)
{
    (void)err;
    struct question *question = context;
    *assignment = question->assignment;
    question->assignment.job = NULL;
    return assignment->job != NULL;
}

static int keep_result(void *question, void *task, struct job_result *result, struct error *err)
{
    (void)task, (void)err;
    ((struct question *)question)->result = result;
    return 0;
}

struct job_result *pool_ask(struct arena *arena, struct pool *pool, const struct job *job,
                            struct error *err)
{
    struct question question = {.assignment = {job, arena, NULL}};
    pool_run(pool, &(struct work){give_question, keep_result, &question}, err);
    return question.result;
}
