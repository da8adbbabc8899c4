/* A run's folder: plan.json first, then evidence/BATCH.json as each batch ends, and results.json,
 * which is derived from the two. */
#pragma once

#include "checkers/checker.h"

/* Stores the plan, without the paths of this host, in a folder that must be absent or empty. */
int folder_create(const char *folder, const json_t *plan, struct error *err);
/* Empties a folder that never got any evidence, so that it can be used again. False if it has some.
 */
bool folder_abandon(const char *folder);
int folder_store_evidence(const char *folder, const json_t *evidence, struct error *err);
int folder_store_results(const char *folder, const json_t *results, struct error *err);

/* These return new references, or null with an input error. */
json_t *folder_plan(const char *folder, struct error *err);
json_t *folder_evidence(const char *folder, const char *batch, struct error *err);
/* The ids of the stored batches, each before its retries. */
json_t *folder_batches(const char *folder);
