/* Stops the scan of a set-up that does not start. A launch may fail over what was planted for it,
 * so only one with no attack in it decides, and after any other failure the rest wait for that. */
#pragma once

#include "harness/testbed/tasks.h"

/* Takes the result of a task that is about to finish. */
void stopping_take(struct tasks *tasks, struct task *task, const struct job_result *result);
