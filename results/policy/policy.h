/* A policy: the threat model that turns verdicts into a score and a decision. A loaded one is a
 * JSON object with the keys of policy.schema.json, "extends" resolved and defaults filled in. */
#pragma once

#include "common/document.h"
#include "common/embedded.h"

#define DEFAULT_POLICY "untrusted-code"

/* Generated from the files in shipped/ and templates/. */
extern const struct embedded_file embedded_policies[], embedded_templates[];

/* A new object of the shipped policies by id. */
json_t *policies_shipped(void);

/* These return a new reference, or null with an input error. */
json_t *policy_load(const char *name_or_path, struct error *err);
/* The policy that a run was scored by; the default one if its folder has none. */
json_t *policy_of_run(const char *folder, struct error *err);

/* Whether an id, a glob or a category, as written in a policy, covers this payload. */
bool policy_covers(const char *pattern, const char *payload, const char *category);
/* The policy's allowance for a trial's payload, or null. */
const json_t *policy_allowance(const json_t *policy, const json_t *trial);
/* Of the waivers that cover a trial, the one that expires last; or null. */
const json_t *policy_waiver(const json_t *policy, const json_t *trial);
