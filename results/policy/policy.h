/* Loads policies, with "extends" resolved and defaults filled in. */
#pragma once

#include "common/model/policy.h"
#include "common/support/embedded.h"

#define DEFAULT_POLICY "untrusted-code"

/* Generated from the files in shipped/ and templates/. */
extern const struct embedded_file embedded_policies[], embedded_templates[];

/* The ids of the shipped policies, the default first. */
struct texts policies_shipped(struct arena *arena);

/* These return null with an input error. */
const struct policy *policy_load(struct arena *arena, const char *name_or_path, struct error *err);
/* The policy that a run was scored by; the default one if its folder has none. */
const struct policy *policy_of_run(struct arena *arena, const char *folder, struct error *err);
