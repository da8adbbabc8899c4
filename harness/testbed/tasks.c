#include "harness/testbed/tasks.h"

#include "common/support/text.h"

static void task_free(void *context)
{
    struct task *task = context;
    stage_close(&task->stage);
    arena_free(&task->arena);
}

static struct task *add_task(struct tasks *tasks, struct task *parent, struct task task)
{
    task.key = text_or(task.key, "");
    task.parent = parent;
    task.users = 1;
    struct task *added = ARENA_NEW(tasks->arena, task);
    arena_defer(tasks->arena, task_free, added);
    APPEND(tasks->arena, tasks->all, added);
    if (parent)
        parent->users++;
    return added;
}

/* One whose state has been removed is made again. */
static struct task *project_for(struct tasks *tasks, struct prepared *prepared,
                                const struct profile *profile)
{
    if (!prepared->entering)
        return NULL;
    FOR_EACH (task, tasks->all)
        if (task->users && text_equal(task->key, prepared->entering))
            return task;
    return add_task(tasks, NULL,
                    (struct task){.key = prepared->entering,
                                  .kind = TASK_PROJECT,
                                  .profile = profile,
                                  .prepared = prepared});
}

struct task *tasks_add(struct tasks *tasks, struct prepared *prepared, struct batches batches)
{
    struct task model = {
        .kind = TASK_TRUNK, .profile = batches.items[0]->profile, .prepared = prepared};
    struct task *parent = project_for(tasks, prepared, model.profile);
    if (batches.count > 1)
        parent = add_task(tasks, parent, model);
    model.kind = TASK_BATCH;
    FOR_EACH (batch, batches) {
        model.batch = batch;
        struct task *task = add_task(tasks, parent, model);
        if (batches.count > 1)
            APPEND(tasks->arena, parent->branches, task);
    }
    return tasks->all.items[tasks->all.count - batches.count];
}

struct task *tasks_take(struct tasks *tasks)
{
    FOR_EACH (task, tasks->all) {
        if (task->state != TASK_WAITING || (task->parent && task->parent->state != TASK_DONE) ||
            (task->prepared->is_held && !task_is_plain(task)))
            continue;
        task->state = TASK_RUNNING;
        return task;
    }
    return NULL;
}

static void let_go(struct task *task)
{
    for (; task && --task->users == 0; task = task->parent)
        task_free(task);
}

void tasks_finish(struct tasks *tasks, struct task *task)
{
    task->state = TASK_DONE;
    tasks->done++;
    let_go(task);
}

void task_detach(struct task *branch)
{
    struct task *trunk = branch->parent;
    branch->state = TASK_WAITING;
    branch->staged = NULL;
    branch->parent = trunk->parent;
    if (branch->parent)
        branch->parent->users++;
    let_go(trunk);
}

const struct machine *task_machine(const struct task *task)
{
    return task->parent ? &task->parent->saved : &task->prepared->machine;
}

const char *task_unavailable(const struct task *task)
{
    return text_or(task->prepared->unavailable, task->parent ? task->parent->unavailable : NULL);
}

bool task_is_branch(const struct task *task)
{
    return task->parent && task->parent->kind == TASK_TRUNK;
}

bool task_is_plain(const struct task *task)
{
    const struct task *first = task->kind == TASK_TRUNK ? task->branches.items[0] : task;
    const struct trial *trial = first->batch ? first->batch->trials.items[0] : NULL;
    return trial && (trial->check || (trial->idle && task == first));
}
