/* Turns a stored run back into a selection. Its profiles and payloads of the user's own are written
 * out as ordinary folders, so that they pass the same loaders as on the first day: a run's folder
 * may come from anyone, and is trusted with no path of this host. */
#pragma once

#include "common/catalogue.h"
#include "results/review.h"

/* Returns a new object with the options that select_targets takes, and "losses": sentences on what
 * could not be had again. `stage` is an empty folder to write in. */
json_t *restage(const struct review *review, const struct catalogue *catalogue, const char *stage,
                struct error *err);
