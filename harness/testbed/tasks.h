/* What a run has left to do, as a tree. A project enters its machine, a sandbox is launched there,
 * and batches are its branches. Each task starts from the state that its parent saved. */
#pragma once

#include "harness/testbed/machines.h"
#include "harness/trial/script.h"

enum task_kind { TASK_PROJECT, TASK_TRUNK, TASK_BATCH };
enum task_state { TASK_WAITING, TASK_RUNNING, TASK_DONE };

struct task {
    const char *key; /* of a project's stage; else empty */
    enum task_kind kind;
    enum task_state state;
    const struct profile *profile;
    struct prepared *prepared; /* what it starts from, if it has no parent */
    struct task *parent;
    size_t users; /* itself until it is done, and each child that has users */
    struct arena arena;

    /* A project or a trunk. */
    struct stage stage;
    struct machine saved;
    const char *unavailable;
    ARRAY(struct task *) branches;
    const struct job_result *result;

    /* A batch. */
    struct batch *batch;
    struct staged_batch *staged; /* a branch's is made with its trunk */
    struct texts given_up;       /* why, for each earlier attempt */
};

struct tasks {
    struct arena *arena;
    ARRAY(struct task *) all; /* the first that is ready is next */
    size_t done;
};

/* Adds one batch that has its own launch, or several with their trunk. Returns the first batch's
 * task, which the others follow in `all`. */
struct task *tasks_add(struct tasks *tasks, struct prepared *prepared, struct batches batches);
/* The next that can start, now marked as running; or null. */
struct task *tasks_take(struct tasks *tasks);
/* Removes each saved state as soon as nothing is left to start from it. */
void tasks_finish(struct tasks *tasks, struct task *task);
/* Has a branch wait again, for a launch of its own. */
void task_detach(struct task *branch);

const struct machine *task_machine(const struct task *task);
/* Why its machine cannot be had; or null. */
const char *task_unavailable(const struct task *task);
bool task_is_branch(const struct task *task);
/* Whether it is a trunk or a batch for which no attack is planted. */
bool task_is_plain(const struct task *task);
