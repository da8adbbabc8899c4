#include "harness/testbed/stopping.h"

#include "checkers/lifecycle.h"

/* A branch of a trunk that would itself be held does not count. */
static bool awaits_plain_launch(const struct tasks *tasks, const struct task *finished)
{
    FOR_EACH (task, tasks->all)
        if (task != finished && task->prepared == finished->prepared && task->state != TASK_DONE &&
            task_is_plain(task) && !(task_is_branch(task) && task->parent->state == TASK_WAITING))
            return true;
    return false;
}

void stopping_take(struct tasks *tasks, struct task *task, const struct job_result *result)
{
    AUTO_ARENA struct arena arena = {0};
    struct prepared *prepared = task->prepared;
    if (!task->profile->scanned || task->kind == TASK_PROJECT || prepared->unavailable ||
        prepared->is_known_to_start)
        return;
    const char *failure = lifecycle_failed_launch(tasks->arena, job_result_evidence(&arena, result),
                                                  task->profile->scanned);
    if (task_is_plain(task)) {
        prepared->unavailable = failure;
        prepared->is_known_to_start = !failure;
    }
    prepared->is_held =
        !task_is_plain(task) && (failure || prepared->is_held) && awaits_plain_launch(tasks, task);
}
