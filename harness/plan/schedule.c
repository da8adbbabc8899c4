#include "harness/plan/schedule.h"

#include "checkers/evidence.h"
#include "common/json.h"
#include "common/progress.h"
#include "common/text.h"
#include "harness/trial/job.h"
#include "harness/trial/script.h"
#include "results/folder.h"

#include <time.h>

struct schedule {
    const struct site *site;
    const json_t *plan;
    const json_t *machines;
    const char *folder;
    json_t *tasks; /* each {"batch"}, and "evidence" while it runs */
    size_t finished;
};

/* The job for a task's batch, whose fresh values go into the task's evidence. */
static json_t *begin_batch(json_t *task, void *context, struct error *err)
{
    const struct schedule *schedule = context;
    const json_t *batch = get(task, "batch");
    json_t *evidence = make("{s:i, s:O, s:O, s:O}", "format", 1, "batch", get(batch, "id"),
                            "profile", get(batch, "profile"), "verifier", schedule->site->facts);
    put(task, "evidence", evidence);
    json_t *steps = script_for_batch(schedule->plan, batch, evidence, err);
    return steps ? make("{s:s, s:O, s:o}", "job", "trial", "machine",
                        get(schedule->machines, get_text(batch, "profile")), "steps", steps)
                 : NULL;
}

/* What took a shared launch down may have been any one of its payloads. */
static void retry_unfinished(struct schedule *schedule, const json_t *batch, const json_t *stored)
{
    AUTO_EVIDENCE struct evidence evidence = evidence_open(stored);
    if (json_array_size(get(batch, "trials")) < 2 || !evidence_runner_started(&evidence, 1))
        return;
    EACH (trial, get(stored, "trials"))
        if (!evidence_trial_finished(&evidence, trial))
            push(schedule->tasks,
                 make("{s:{s:o, s:O, s:[O]}}", "batch", "id",
                      make_format("%s.%03zu", get_text(batch, "id"), trial_at + 1), "profile",
                      get(batch, "profile"), "trials", get(trial, "key")));
}

static int commit(const struct schedule *schedule, json_t *evidence, json_t *answer,
                  struct error *err)
{
    json_object_update_missing(evidence, answer);
    put(evidence, "finished", json_integer(time(NULL)));
    return folder_store_evidence(schedule->folder, evidence, err);
}

static int finish_batch(json_t *task, json_t *answer, void *context, struct error *err)
{
    struct schedule *schedule = context;
    if (commit(schedule, get(task, "evidence"), answer, err) < 0)
        return -1;
    retry_unfinished(schedule, get(task, "batch"), get(task, "evidence"));
    json_object_del(task, "evidence");
    progress_count(++schedule->finished, json_array_size(schedule->tasks));
    return 0;
}

/* The batch's evidence from an earlier start of the run, unless the harness itself failed on it. */
static json_t *earlier_evidence(const struct schedule *schedule, const json_t *batch)
{
    struct error absent;
    json_auto_t *stored = folder_evidence(schedule->folder, get_text(batch, "id"), &absent);
    return stored && !is(get(stored, "ending"), "how", "failed") ? json_incref(stored) : NULL;
}

/* The tasks that have no evidence yet. Those that have may still be owed their retries. */
static json_t *outstanding(struct schedule *schedule)
{
    json_t *pending = json_array();
    EACH (batch, get(schedule->plan, "batches"))
        push(schedule->tasks, make("{s:O}", "batch", batch));
    EACH (task, schedule->tasks) {
        json_auto_t *stored = earlier_evidence(schedule, get(task, "batch"));
        if (stored)
            retry_unfinished(schedule, get(task, "batch"), stored);
        else
            json_array_append(pending, task);
    }
    json_array_clear(schedule->tasks);
    return pending;
}

/* Queues the task, or records at once why its profile has no verifier. */
static int queue(struct schedule *schedule, json_t *task, struct error *err)
{
    const json_t *machine = get(schedule->machines, get_text(get(task, "batch"), "profile"));
    if (!get(machine, "unavailable"))
        return json_array_append(schedule->tasks, task);
    json_auto_t *job = begin_batch(task, schedule, err);
    json_auto_t *answer = job_not_run("unavailable", get_text(machine, "unavailable"));
    return job ? commit(schedule, get(task, "evidence"), answer, err) : -1;
}

/* A batch's mean cost under software emulation, until the run has measured its own. */
static int seconds_for(const json_t *profile)
{
    enum { PLAIN = 4, NPM = 10, DAEMON = 14, INNER_VM = 22 };
    if (get_flag(get(profile, "vm"), "nested"))
        return INNER_VM;
    if (get(profile, "services") || get(profile, "agent"))
        return DAEMON;
    return get(profile, "npm") ? NPM : PLAIN;
}

int schedule_run(struct site *site, const json_t *plan, const char *folder, struct error *err)
{
    json_auto_t *tasks = json_array();
    struct schedule schedule = {site, plan, NULL, folder, tasks, 0};
    json_auto_t *pending = outstanding(&schedule);
    json_auto_t *profiles = json_object();
    long long estimate = 0;
    EACH (task, pending) {
        const char *id = get_text(get(task, "batch"), "profile");
        json_object_set(profiles, id, get(get(plan, "profiles"), id));
        estimate += seconds_for(get(profiles, id));
    }
    json_auto_t *machines = prepare_machines(site, profiles, err);
    if (!machines)
        return -1;
    schedule.machines = machines;
    EACH (task, pending)
        if (queue(&schedule, task, err) < 0)
            return -1;
    progress_begin(estimate / (long long)site->jobs, "Running controls and trials in %zu verifiers",
                   json_array_size(tasks));
    int outcome =
        pool_run(site->pool, &(struct work){tasks, begin_batch, finish_batch, &schedule}, err);
    progress_end();
    return outcome;
}
