#pragma once

#include "harness/plan/site.h"

/* Runs every batch of the plan that has no evidence yet, and commits each one's evidence to the
 * run's folder. */
int schedule_run(struct site *site, const json_t *plan, const char *folder, struct error *err);
