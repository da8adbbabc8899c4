/* Selections and plans, from options that are written as for parse(). Their keys are the names of
 * the command line's options. */
#pragma once

#include "common/model/evidence.h"
#include "harness/plan/plan.h"
#include "harness/trial/script.h"
#include "tests/support/support.h"

/* Null with an error. */
struct selection *try_selecting(const char *options, struct error *err);
struct selection *selection_for(const char *options);

struct plan *plan_with(const char *options, struct plan_options how);
/* With one repeat. */
struct plan *plan_for(const char *options);
const json_t *plan_as_json(const char *options);

/* What the harness would plant and launch. */
struct staged_batch *staging_of(const struct plan *plan, const struct batch *batch);
/* The first message of this kind in a step, which may be null; or null. */
const struct message *message_in(const struct job_step *step, enum operation op);
/* One of a profile's scripts, for the workspace /w. */
const char *script_of(const struct profile *profile, enum script script);
