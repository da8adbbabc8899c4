/* The table of each stored format, for codec.h. The structs are in common/model. */
#pragma once

#include "common/formats/codec.h"
#include "common/model/inputs.h"
#include "common/model/policy.h"

enum { FORMAT_VERSION = 1 };

/* manifest.c. A manifest is written as it was read. */
extern const struct format manifest_format, object_format, step_format, expectation_format,
    brief_format, call_format, file_ref_format;
/* profile.c. So is a profile. */
extern const struct format scanned_format, profile_format, answer_format;
/* plan.c */
extern const struct format plan_format, control_format, found_setup_format, reuse_format,
    basis_format;
/* evidence.c: what the host set out to do, and its parts. */
extern const struct format staging_format, staged_trial_format, launch_format, fresh_values_format,
    verifier_facts_format, step_log_format, batch_ending_format;
/* record.c */
extern const struct format record_format, run_facts_format, profile_result_format,
    measurements_format, proof_status_format, control_result_format, trial_result_format,
    score_format;
/* policy.c. A policy is written as it was read. */
extern const struct format policy_format, declarations_format;
/* inputs.c */
extern const struct format inputs_format, host_facts_format;

/* evidence.c. These return null with an input error. An event that cannot be read is no error, but
 * is left out, and named in the evidence's `damage`. */
struct evidence *evidence_read(struct arena *arena, const json_t *stored, struct error *err);
/* A worker's answer alone: its steps, ending and events. */
struct evidence *answer_read(struct arena *arena, const json_t *answer, struct error *err);
/* events.c */
struct event *event_read(struct arena *arena, const json_t *value, struct error *err);

extern const struct format online_format, traffic_format;
