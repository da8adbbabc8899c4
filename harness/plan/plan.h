/* The plan: every control and trial of a run, and the batches that they run in. It is a JSON
 * object, described in docs/results.md. */
#pragma once

#include "common/catalogue.h"

#include <stdbool.h>

struct plan_options {
    bool controls_only;
    bool isolate;
    int repeat;
};

/* `selection` comes from select_targets. */
json_t *plan_make(const struct catalogue *catalogue, const json_t *selection,
                  const struct plan_options *options);

/* Sorts the plan's trials into its "batches", controls first. */
void plan_batches(json_t *plan, bool isolate);
