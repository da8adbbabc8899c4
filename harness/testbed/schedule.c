#include "harness/testbed/schedule.h"

#include "checkers/evidence.h"
#include "common/formats/formats.h"
#include "common/support/positions.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/plan/cost.h"
#include "harness/plan/plan.h"
#include "harness/testbed/early.h"
#include "harness/testbed/order.h"
#include "harness/testbed/resume.h"
#include "harness/testbed/stopping.h"
#include "harness/testbed/storing.h"
#include "harness/testbed/tasks.h"
#include "harness/uplink/relay.h"
#include "results/folder/folder.h"

#include <string.h>

struct schedule {
    struct arena *arena;
    struct testbed *testbed;
    struct script_terms terms;
    struct storing storing;
    struct tasks tasks;
    struct texts told;
};

static void finish_task(struct schedule *schedule, struct task *task)
{
    tasks_finish(&schedule->tasks, task);
    progress_count(schedule->tasks.done, schedule->tasks.all.count);
}

static int finish_batch(struct schedule *schedule, struct task *task, struct job_result *result,
                        struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    const struct relay *relay = schedule->testbed->uplink.relay;
    add_earlier_attempts(&scratch, result, task->given_up);
    result->traffic = relay ? ledger_take(&scratch, relay->ledger) : (struct all_traffic){0};
    if (store_result(&schedule->storing, task->staged, result, err) < 0)
        return -1;
    const struct evidence *stored =
        folder_evidence(&scratch, schedule->storing.folder, task->batch->id, err);
    struct batches retries =
        stored ? retries_for(schedule->arena, task->batch, stored) : (struct batches){0};
    FOR_EACH (retry, retries)
        tasks_add(&schedule->tasks, task->prepared, (struct batches){&retry, 1});
    if (stored && schedule->tasks.done + schedule->testbed->jobs < schedule->tasks.all.count)
        tell_first_findings(schedule->arena, &schedule->told, task->batch, stored);
    finish_task(schedule, task);
    return 0;
}

static void give_up_branch(struct schedule *schedule, struct task *branch,
                           const struct job_result *result)
{
    struct arena *arena = schedule->arena;
    FOR_EACH (reason, result->false_starts)
        APPEND(arena, branch->given_up, arena_text(arena, reason));
    APPEND(arena, branch->given_up,
           arena_format(arena, "it could not be a branch of a shared launch: %s",
                        text_or(result->ending.detail, "no runner waited to be released")));
    task_detach(branch);
}

/* If the runner was not seen waiting, or the verifier could not be saved, nothing is concluded
 * here: each batch has a launch of its own, and its evidence says what comes of that. */
static void finish_trunk(struct schedule *schedule, struct task *task,
                         const struct job_result *result)
{
    task->result = result;
    FOR_EACH (branch, task->branches)
        if (task_unavailable(task))
            task_detach(branch);
        else if (!result->is_saved)
            give_up_branch(schedule, branch, result);
    finish_task(schedule, task);
}

/* No payload has run in such a branch, and nothing else has got through. */
static bool was_not_released(const struct task *task, const struct job_result *result)
{
    AUTO_ARENA struct arena arena = {0};
    struct error unreadable;
    json_auto_t *whole = codec_write(&staging_format, &task->staged->evidence);
    json_auto_t *answer = codec_write(&job_result_format, result);
    json_object_update_missing(whole, answer);
    const struct evidence *evidence = evidence_read(&arena, whole, &unreadable);
    if (!evidence)
        return false;
    const struct frames *frames = &evidence_launch(evidence, 1)->frames;
    bool was_left_waiting =
        FIND(frames->all, type, WORLD_UNRELEASED) && !FIND(frames->all, type, "start");
    return (was_left_waiting || !FIND(result->steps, name, "await")) && !has_proof(evidence);
}

static int finish(void *context, void *finished, struct job_result *result, struct error *err)
{
    struct schedule *schedule = context;
    struct task *task = finished;
    if (result->is_saved)
        task->saved = machine_after(&task->arena, task_machine(task), task->stage.entry.draft_name);
    stopping_take(&schedule->tasks, task, result);
    switch (task->kind) {
    case TASK_PROJECT:
        if (stage_finish(&task->arena, &task->stage, task->profile, result, &task->unavailable,
                         err) < 0)
            return -1;
        finish_task(schedule, task);
        break;
    case TASK_TRUNK:
        finish_trunk(schedule, task, result);
        break;
    case TASK_BATCH:
        if (!task_is_branch(task) || !was_not_released(task, result))
            return finish_batch(schedule, task, result, err);
        give_up_branch(schedule, task, result);
        break;
    }
    return 0;
}

static const struct job *trunk_job(struct schedule *schedule, struct task *task, struct error *err)
{
    struct batches batches = {0};
    FOR_EACH (branch, task->branches)
        APPEND(&task->arena, batches, branch->batch);
    struct staged_trunk *trunk = script_for_trunk(&task->arena, &schedule->terms, batches, err);
    if (!trunk)
        return NULL;
    FOR_EACH (branch, task->branches)
        branch->staged = trunk->branches.items[branch_at];
    return stage_job(&task->arena, schedule->testbed, &task->stage, task_machine(task),
                     trunk->steps, SAVE_FOR_BRANCHES, err);
}

static const struct job *batch_job(struct schedule *schedule, struct task *task, struct error *err)
{
    if (!task->staged &&
        !(task->staged = script_for_batch(&task->arena, &schedule->terms, task->batch, err)))
        return NULL;
    task->staged->evidence.verifier = &schedule->testbed->facts;
    return ARENA_NEW(&task->arena,
                     (struct job){.kind = JOB_RESTORE,
                                  .machine = *task_machine(task),
                                  .steps = task->staged->steps,
                                  .trunk = task_is_branch(task) ? task->parent->result : NULL});
}

static const struct job *job_for(struct schedule *schedule, struct task *task, struct error *err)
{
    if (task->kind == TASK_PROJECT)
        return stage_job_for(&task->arena, schedule->testbed, &task->stage, task_machine(task),
                             task->profile, SCRIPT_ENTER, err);
    return (task->kind == TASK_TRUNK ? trunk_job : batch_job)(schedule, task, err);
}

/* A task whose profile has no verifier gets the reason for its result at once. */
static int next(void *context, struct assignment *assignment, struct error *err)
{
    struct schedule *schedule = context;
    for (struct task *task; (task = tasks_take(&schedule->tasks));) {
        *assignment = (struct assignment){job_for(schedule, task, err), &task->arena, task};
        const char *why = task_unavailable(task);
        if (!assignment->job || !why)
            return assignment->job ? 1 : -1;
        if (finish(schedule, task, job_not_run(&task->arena, ENDING_UNAVAILABLE, why), err) < 0)
            return -1;
    }
    return 0;
}

/* An uplink's connections would not outlast a save, and a daemon's states travel both ways. Saving
 * a guest that runs a guest of its own has been tried under emulation alone. */
static bool may_branch(const struct testbed *testbed, const struct plan *plan,
                       const struct profile *profile)
{
    return !plan->options.isolate && !plan->options.uplink.count && !testbed->lease &&
           !(profile->vm.nested && testbed->accelerator == ACCELERATOR_KVM);
}

static void add_tasks(struct schedule *schedule, const struct plan *plan,
                      const struct outstanding *outstanding, const struct profile *profile,
                      struct prepared *prepared)
{
    struct launch_groups groups = plan_launches(
        schedule->arena, batches_in_order(schedule->arena, outstanding->batches, profile),
        may_branch(schedule->testbed, plan, profile));
    launches_put_in_order(groups);
    FOR_EACH (group, groups)
        tasks_add(&schedule->tasks, prepared, *group);
    FOR_EACH (retry, outstanding->retries)
        if (retry->profile == profile)
            tasks_add(&schedule->tasks, prepared, (struct batches){&retry, 1});
}

static int take_terms(struct schedule *schedule, const struct plan *plan, struct error *err)
{
    const struct privacy *privacy = schedule->testbed->privacy;
    const char *secret = schedule->testbed->uplink.secret;
    schedule->terms = (struct script_terms){plan->catalogue_version, plan->options.uplink, secret,
                                            "", plan->options.online};
    schedule->storing.uplink_secret = secret;
    if (!privacy)
        return 0;
    schedule->storing.masking =
        masking_new(schedule->arena, privacy_pieces(schedule->arena, privacy));
    schedule->terms.private_values = texts_join(
        schedule->arena, distinct_texts(schedule->arena, privacy_unnamed(schedule->arena, privacy)),
        "\n");
    if (strlen(schedule->terms.private_values) > WORLD_MESSAGE_LIMIT / 2)
        return fail_input(
            err, "the set-ups hold more than %zu KiB of values to mask; scan fewer at a time",
            WORLD_MESSAGE_LIMIT / 2 / KIB);
    return 0;
}

int schedule_run(struct testbed *testbed, const struct plan *plan, const char *folder,
                 struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct schedule schedule = {
        .arena = &arena, .testbed = testbed, .storing.folder = folder, .tasks.arena = &arena};
    struct outstanding outstanding = find_outstanding(&arena, plan->work.batches, folder);
    struct profiles profiles = profiles_in_order(&arena, outstanding.profiles);
    struct all_prepared prepared = {0};
    if (take_terms(&schedule, plan, err) < 0 ||
        prepare_machines(testbed, profiles, &prepared, err) < 0)
        return -1;
    FOR_EACH (profile, profiles)
        add_tasks(&schedule, plan, &outstanding, profile, prepared.items[profile_at]);
    long long estimate = 0;
    FOR_EACH (task, schedule.tasks.all) {
        const struct attempts *earlier =
            task->batch ? FIND(outstanding.given_up, batch, task->batch->id) : NULL;
        if (earlier)
            task->given_up = earlier->reasons;
        estimate += seconds_for(task->profile, task_is_branch(task));
    }
    progress_begin(estimate / (long long)testbed->jobs,
                   "Running controls and trials in %zu test VMs", schedule.tasks.all.count);
    int outcome = pool_run(testbed->pool, &(struct work){next, finish, &schedule}, err);
    progress_end();
    return outcome;
}
