/* Which batches still have to run, or to run again. */
#pragma once

#include "harness/trial/job.h"

/* Whether any trial is proven, by any proof type. */
bool has_proof(const struct evidence *stored);

/* Why the evidence says nothing of its sandbox, so that its batch runs again; null if it stays. */
const char *why_run_again(const struct evidence *stored);

/* What took a shared batch down may have been any one of its payloads, so each trial that did not
 * finish gets a batch to itself. */
struct batches retries_for(struct arena *arena, const struct batch *batch,
                           const struct evidence *stored);

struct attempts {
    const char *batch;
    struct texts reasons; /* why each was given up */
};

struct outstanding {
    struct batches batches;   /* without evidence in the folder, or with some that says nothing */
    struct batches retries;   /* that the others are still owed */
    struct profiles profiles; /* of both */
    ARRAY(struct attempts *) given_up;
};

struct outstanding find_outstanding(struct arena *arena, struct batches planned,
                                    const char *folder);

/* Puts the reasons for the attempts that were given up before the false starts of this result. */
void add_earlier_attempts(struct arena *arena, struct job_result *result, struct texts reasons);
