/* A run's folder: plan.json first, then evidence/BATCH.json as each batch ends, and results.json,
 * which is derived from the two. Beside them are the policy, the inputs and any signature. */
#pragma once

#include "checkers/checker.h"

#define POLICY_FILE "policy.json"
#define INPUTS_FILE "inputs.json"
#define INPUTS_FOLDER "inputs"
#define ENVELOPE_FILE "attestation.json"

/* Stores the plan, without the paths of this host, and copies of the files that it names, in a
 * folder that must be absent or empty. */
int folder_create(const char *folder, const json_t *plan, struct error *err);
/* The first part of that: makes an absent or empty folder a run's. */
int folder_claim(const char *folder, struct error *err);
/* Creates the folder, or with `resume`, takes up the run of the same plan that may be in it.
 * A signed one is left as it is. Returns a descriptor that keeps other runs out until it is closed,
 * or -1. */
int folder_begin(const char *folder, const json_t *plan, bool resume, struct error *err);
bool folder_is_signed(const char *folder);
/* Removes the attestation, which is about to stop being true. */
void folder_unsign(const char *folder);
/* Empties a folder that never got any evidence, so that it can be used again. False if it has some.
 */
bool folder_abandon(const char *folder);
int folder_store(const char *folder, const char *name, const json_t *value, struct error *err);
int folder_store_evidence(const char *folder, const json_t *evidence, struct error *err);
int folder_store_results(const char *folder, const json_t *results, struct error *err);

/* These return new references, or null with an input error. */
json_t *folder_load(const char *folder, const char *name, struct error *err);
json_t *folder_plan(const char *folder, struct error *err);
json_t *folder_evidence(const char *folder, const char *batch, struct error *err);
/* The ids of the stored batches in the order of their numbers, and then their retries. */
json_t *folder_batches(const char *folder);

/* The name of a part in which two stored plans differ, or null. When they were made is none. */
const char *plan_difference(const json_t *one, const json_t *other);
/* A new copy of a loaded profile or manifest without the paths of this host. */
json_t *without_sources(const json_t *item);
