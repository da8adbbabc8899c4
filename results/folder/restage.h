/* Turns a stored run back into a selection. Its profiles and payloads of the user's own are written
 * out as ordinary folders, so that they pass the same loaders as on the first day: a run's folder
 * may come from anyone, and is trusted with no path of this host. */
#pragma once

#include "common/catalogue/select.h"
#include "results/review.h"

struct restaged {
    struct selection_request request;
    bool has_no_payload; /* the run named some, and none of them can be had */
    struct texts losses; /* sentences on what could not be had again */
};

/* `stage` is an empty folder to write in. Null with an error. */
struct restaged *restage(struct arena *arena, const struct review *review,
                         const struct catalogue *catalogue, const char *stage, struct error *err);
