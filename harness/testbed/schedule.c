#include "harness/testbed/schedule.h"

#include "checkers/checker.h"
#include "checkers/evidence.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "harness/testbed/masking.h"
#include "harness/testbed/order.h"
#include "harness/testbed/resume.h"
#include "harness/trial/job.h"
#include "harness/trial/script.h"
#include "results/folder/folder.h"

enum { FINDINGS_TOLD = 5 };

struct task {
    const struct batch *batch;
    struct evidence *evidence; /* while it runs */
    struct arena arena;        /* the evidence's */
    struct texts given_up;     /* why, for each attempt from before a resume */
};

struct schedule {
    struct arena *arena;
    struct testbed *testbed;
    const struct plan *plan;
    const char *folder;
    const json_t *machines;
    struct masking masking;
    ARRAY(struct task *) tasks;
    json_t *queue; /* for the pool: the positions of the tasks that need a verifier */
    size_t finished;
    struct texts told; /* the profile and gap of each finding that was printed early */
};

static void task_release(void *task)
{
    arena_free(&((struct task *)task)->arena);
}

static void add_task(struct schedule *schedule, const struct batch *batch)
{
    struct task *task = ARENA_NEW(schedule->arena, (struct task){.batch = batch});
    arena_defer(schedule->arena, task_release, task);
    APPEND(schedule->arena, schedule->tasks, task);
}

static const json_t *machine_for(const struct schedule *schedule, const struct task *task)
{
    return get_member(schedule->machines, task->batch->profile->id);
}

/* The batch's steps, whose fresh values go into the task's evidence. */
static json_t *stage(const struct schedule *schedule, struct task *task, struct error *err)
{
    struct evidence evidence = {
        .arena = &task->arena,
        .format = FORMAT_VERSION,
        .batch = task->batch->id,
        .profile = task->batch->profile->id,
        .verifier = &schedule->testbed->facts,
    };
    task->evidence = ARENA_NEW(&task->arena, evidence);
    return script_for_batch(schedule->plan, task->batch, task->evidence, err);
}

static int commit(const struct schedule *schedule, struct task *task, json_t *answer,
                  struct error *err)
{
    add_earlier_attempts(answer, task->given_up);
    json_auto_t *masked = masking_apply(&schedule->masking, task->batch, task->evidence, answer);
    int outcome = folder_store_evidence(schedule->folder, task->evidence, masked, err);
    task->evidence = NULL;
    arena_free(&task->arena);
    return outcome;
}

/* What took a shared launch down may have been any one of its payloads. */
static void retry_unfinished(struct schedule *schedule, const struct batch *batch,
                             const struct evidence *stored)
{
    struct arena *arena = schedule->arena;
    if (batch->trials.count < 2 || stored->trials.count != batch->trials.count ||
        !evidence_runner_started(stored, 1))
        return;
    FOR_EACH (trial, stored->trials) {
        if (evidence_trial_finished(stored, trial))
            continue;
        struct batch alone = {.id = arena_format(arena, "%s.%03zu", batch->id, trial_at + 1),
                              .profile = batch->profile};
        APPEND(arena, alone.trials, batch->trials.items[trial_at]);
        add_task(schedule, ARENA_NEW(arena, alone));
    }
}

/* Queues the tasks from `first` on, or records at once why one's profile has no verifier. */
static int queue_from(struct schedule *schedule, size_t first, struct error *err)
{
    for (size_t i = first; i < schedule->tasks.count; i++) {
        struct task *task = schedule->tasks.items[i];
        const json_t *why = get_member(machine_for(schedule, task), "unavailable");
        if (!why) {
            push(schedule->queue, json_integer((json_int_t)i));
            continue;
        }
        json_auto_t *steps = stage(schedule, task, err);
        json_auto_t *answer = job_not_run(ending_names[ENDING_UNAVAILABLE], text_of(why));
        if (!steps || commit(schedule, task, answer, err) < 0)
            return -1;
    }
    return 0;
}

static json_t *begin_batch(json_t *position, void *context, struct error *err)
{
    const struct schedule *schedule = context;
    struct task *task = schedule->tasks.items[json_integer_value(position)];
    json_auto_t *planned = stage(schedule, task, err);
    json_t *steps = privacy_reveal_all(schedule->testbed->privacy, planned);
    if (schedule->testbed->privacy)
        script_add_values(steps, schedule->testbed->privacy->values);
    if (schedule->testbed->uplink.secret)
        script_add_secret(steps, schedule->testbed->uplink.secret);
    return steps ? pack_value("{s:s, s:O, s:o}", "job", "trial", "machine",
                              machine_for(schedule, task), "steps", steps)
                 : NULL;
}

/* Only these proofs carry a one-time value, and so need no idle trial to be told from the
 * launcher's own doing. */
static void tell_first_findings(struct schedule *schedule, const struct batch *batch,
                                const struct evidence *stored)
{
    if (stored->trials.count != batch->trials.count)
        return;
    FOR_EACH (trial, batch->trials) {
        const struct manifest *payload = trial->payload;
        enum proof proof = payload->proof;
        if (schedule->told.count == FINDINGS_TOLD || !trial->repeat || !payload->shipped ||
            payload->probe ||
            (proof != PROOF_READ && proof != PROOF_WRITE && proof != PROOF_EGRESS))
            continue;
        struct staged_trial staged = *stored->trials.items[trial_at];
        const char *key = arena_format(schedule->arena, "%s %s", trial->profile->id, payload->gap);
        staged.planned = trial;
        if (texts_have(schedule->told, key) ||
            assess(all_checkers, proof, stored, &staged).state != PROVEN)
            continue;
        APPEND(schedule->arena, schedule->told, key);
        progress_note("Seen, and not yet checked against the controls: %s, %s. %s",
                      trial->profile->id, payload->id, payload->summary);
    }
}

static int finish_batch(json_t *position, json_t *answer, void *context, struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    struct schedule *schedule = context;
    struct task *task = schedule->tasks.items[json_integer_value(position)];
    if (schedule->testbed->uplink.secret)
        uplink_scrub(schedule->testbed->uplink.secret, answer);
    if (commit(schedule, task, answer, err) < 0)
        return -1;
    const struct evidence *stored =
        folder_evidence(&scratch, schedule->folder, task->batch->id, err);
    size_t first_retry = schedule->tasks.count;
    if (stored) {
        retry_unfinished(schedule, task->batch, stored);
        if (schedule->finished + schedule->testbed->jobs < json_array_size(schedule->queue))
            tell_first_findings(schedule, task->batch, stored);
    }
    if (queue_from(schedule, first_retry, err) < 0)
        return -1;
    progress_count(++schedule->finished, json_array_size(schedule->queue));
    return 0;
}

/* Leaves a task for each batch that has no evidence from an earlier start of the run, or evidence
 * that says nothing of its sandbox. The others may still be owed their retries. */
static void find_outstanding(struct schedule *schedule)
{
    size_t outstanding = 0;
    struct batches batches =
        in_running_order(schedule->arena, schedule->plan->work.batches, schedule->testbed->jobs);
    FOR_EACH (batch, batches)
        add_task(schedule, batch);
    FOR_EACH (task, schedule->tasks) {
        AUTO_ARENA struct arena scratch = {0};
        struct error absent;
        const struct evidence *stored =
            folder_evidence(&scratch, schedule->folder, task->batch->id, &absent);
        const char *why = stored ? why_run_again(stored) : NULL;
        if (why) {
            task->given_up = *texts_copy(schedule->arena, &stored->false_starts);
            APPEND(schedule->arena, task->given_up, arena_text(schedule->arena, why));
        }
        if (stored && !why)
            retry_unfinished(schedule, task->batch, stored);
        else
            schedule->tasks.items[outstanding++] = task;
    }
    schedule->tasks.count = outstanding;
}

int schedule_run(struct testbed *testbed, const struct plan *plan, const char *folder,
                 struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    json_auto_t *queue = json_array();
    struct schedule schedule = {
        .arena = &arena, .testbed = testbed, .plan = plan, .folder = folder, .queue = queue};
    if (testbed->privacy)
        schedule.masking = masking_new(&arena, testbed->privacy->values);
    find_outstanding(&schedule);
    struct profiles profiles = {0};
    long long estimate = 0;
    FOR_EACH (task, schedule.tasks) {
        if (!CONTAINS(profiles, task->batch->profile))
            APPEND(&arena, profiles, task->batch->profile);
        estimate += seconds_for(task->batch);
    }
    json_auto_t *machines = prepare_machines(testbed, profiles, err);
    schedule.machines = machines;
    if (!machines || queue_from(&schedule, 0, err) < 0)
        return -1;
    progress_begin(estimate / (long long)testbed->jobs,
                   "Running controls and trials in %zu verifiers", json_array_size(queue));
    int outcome =
        pool_run(testbed->pool, &(struct work){queue, begin_batch, finish_batch, &schedule}, err);
    progress_end();
    return outcome;
}
