#pragma once

#include "common/model/plan.h"
#include "harness/testbed/testbed.h"

/* Runs every batch of the plan that has no evidence yet, and commits each one's evidence to the
 * run's folder. */
int schedule_run(struct testbed *testbed, const struct plan *plan, const char *folder,
                 struct error *err);
