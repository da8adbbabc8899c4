/* A run's folder: plan.json first, then evidence/BATCH.json as each batch ends, and results.json,
 * which is derived from the two. Beside them are the policy, the inputs, a scan's basis and any
 * signature. */
#pragma once

#include "common/formats/formats.h"

#define PLAN_FILE "plan.json"
#define RESULTS_FILE "results.json"
#define POLICY_FILE "policy.json"
#define INPUTS_FILE "inputs.json"
#define INPUTS_FOLDER "inputs"
#define BASIS_FILE "basis.json"
#define ENVELOPE_FILE "attestation.json"
#define STORED_FILE_LIMIT (256 * MIB)

/* Stores the plan, without the paths of this host, and copies of the files that it names, in a
 * folder that must be absent or empty. */
int folder_create(const char *folder, const struct plan *plan, struct error *err);
/* The first part of that: makes an absent or empty folder a run's. */
int folder_claim(const char *folder, struct error *err);
/* Creates the folder, or with `resume`, takes up the run of the same plan that may be in it.
 * A signed one is left as it is. Returns a descriptor that keeps other runs out until it is closed,
 * or -1. */
int folder_begin(const char *folder, const struct plan *plan, bool resume, struct error *err);
bool folder_is_signed(const char *folder);
/* Removes the attestation, which is about to stop being true. */
void folder_unsign(const char *folder);
/* Empties a folder that never got any evidence, so that it can be used again. False if it has some.
 */
bool folder_abandon(const char *folder);

int folder_store(const char *folder, const char *name, const struct format *format,
                 const void *value, struct error *err);
/* `staged` is what the host set out to do, and `answer` is the worker's, which is stored as it
 * came. */
int folder_store_evidence(const char *folder, const struct evidence *staged, const json_t *answer,
                          struct error *err);

/* These return null with an input error. */
void *folder_load(struct arena *arena, const char *folder, const char *name,
                  const struct format *format, struct error *err);
struct plan *folder_plan(struct arena *arena, const char *folder, struct error *err);
struct evidence *folder_evidence(struct arena *arena, const char *folder, const char *batch,
                                 struct error *err);
/* The ids of the stored batches in the order of their numbers, and then their retries. */
struct texts folder_batches(struct arena *arena, const char *folder);

/* The name of a part in which two plans would be stored differently, or null. When they were made
 * is none. */
const char *plan_difference(const struct plan *one, const struct plan *other);
/* The same for every part but those that tell two scans of one sandbox apart: when they were made,
 * their source, and the digest of the project's archive. */
const char *plan_difference_but_project(const struct plan *one, const struct plan *other);
/* A new copy of a profile's or a manifest's file, without the paths of this host. */
json_t *without_sources(const struct verbatim *stored);
