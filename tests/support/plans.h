/* Selections and plans, from options that are written as for parse(). Their keys are the names of
 * the command line's options. */
#pragma once

#include "common/model/evidence.h"
#include "harness/plan/plan.h"
#include "tests/support/support.h"

/* Null with an error. */
struct selection *try_selecting(const char *options, struct error *err);
struct selection *selection_for(const char *options);

struct plan *plan_with(const char *options, struct plan_options how);
/* With one repeat. */
struct plan *plan_for(const char *options);
const json_t *plan_as_json(const char *options);

struct staging {
    json_t *steps;
    struct evidence *evidence;
};

/* What the harness would plant and launch. */
struct staging staging_of(const struct plan *plan, const struct batch *batch);
/* One of a profile's scripts, for the workspace /w. */
const char *script_of(const struct profile *profile, enum script script);
