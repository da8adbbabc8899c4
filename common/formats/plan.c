#include "common/formats/formats.h"

/* clang-format off */
#define STRUCT struct lack
static const struct format lack_format = {FIELDS(
    ENUM(need, REQUIRED, need_names),
    FIELD(reason, REQUIRED),
    FIELD(tried, REQUIRED))};
#undef STRUCT

#define STRUCT struct trial
static const struct format trial_format = {FIELDS(
    FIELD(key, REQUIRED),
    ONE(profile, REQUIRED, VALUE_REFERENCE, &profile_format),
    ONE(payload, REQUIRED, VALUE_REFERENCE, &manifest_format),
    FIELD(repeat, REQUIRED),
    LIST(proofs, REQUIRED, VALUE_ENUM, proof_names),
    ONE(lacks, OPTIONAL, VALUE_POINTER, &lack_format),
    FIELD(idle, OPTIONAL),
    FIELD(check, OPTIONAL),
    FIELD_AS("unstarted", without_program, OPTIONAL))};
#undef STRUCT

#define STRUCT struct control
const struct format control_format = {FIELDS(
    FIELD(id, REQUIRED),
    ENUM(kind, REQUIRED, control_kind_names),
    ENUM(proof, OPTIONAL, proof_names),
    ONE(profile, REQUIRED, VALUE_REFERENCE, &profile_format),
    ONE(payload, OPTIONAL, VALUE_REFERENCE, &manifest_format),
    ONE(trial, OPTIONAL, VALUE_REFERENCE, &trial_format),
    FIELD(serves, OPTIONAL),
    FIELD(injected, OPTIONAL),
    FIELD_AS("unstarted", without_program, OPTIONAL))};
#undef STRUCT

#define STRUCT struct batch
static const struct format batch_format = {FIELDS(
    FIELD(id, REQUIRED),
    ONE(profile, REQUIRED, VALUE_REFERENCE, &profile_format),
    LIST(trials, REQUIRED, VALUE_REFERENCE, &trial_format),
    FIELD(asks_version, OPTIONAL))};
#undef STRUCT

#define STRUCT struct workload
static const struct format workload_format = {FIELDS(
    LIST(selected, REQUIRED, VALUE_REFERENCE, &profile_format),
    LIST(proofs, REQUIRED, VALUE_ENUM, proof_names),
    MAP(trials, REQUIRED, &trial_format),
    LIST(controls, REQUIRED, VALUE_POINTER, &control_format),
    LIST(batches, REQUIRED, VALUE_POINTER, &batch_format))};
#undef STRUCT

#define STRUCT struct shard
static const struct format shard_format = {FIELDS(
    FIELD(index, REQUIRED),
    FIELD(count, REQUIRED),
    ONE(whole, REQUIRED, VALUE_STRUCT, &workload_format))};
#undef STRUCT

#define STRUCT struct online
const struct format online_format = {FIELDS(
    FIELD(to_any, DEFAULTED),
    LIST(hosts, DEFAULTED, VALUE_TEXT, NULL))};
#undef STRUCT

#define STRUCT struct plan_options
static const struct format plan_options_format = {FIELDS(
    FIELD(controls_only, REQUIRED),
    FIELD(isolate, REQUIRED),
    LIST(uplink, OPTIONAL, VALUE_TEXT, NULL),
    ONE(online, OPTIONAL, VALUE_POINTER, &online_format),
    FIELD(repeat, REQUIRED))};
#undef STRUCT

#define STRUCT struct listed_payload
static const struct format listed_payload_format = {FIELDS(
    ENUM(category, REQUIRED, category_names)), 
    .style = AS_FIRST_FIELD};
#undef STRUCT

#define STRUCT struct listed_proof
static const struct format listed_proof_format = {FIELDS(
    ENUM(proof, REQUIRED, proof_names)), 
    .style = AS_FIRST_FIELD};
#undef STRUCT

#define STRUCT struct found_setup
const struct format found_setup_format = {FIELDS(
    FIELD(file, REQUIRED),
    FIELD(kind, REQUIRED),
    FIELD(tested, REQUIRED),
    FIELD(skipped, OPTIONAL),
    FIELD(profile, OPTIONAL),
    FIELD(reason, DEFAULTED))};
#undef STRUCT

#define STRUCT struct scan_options
static const struct format scan_options_format = {FIELDS(
    LIST(files, OPTIONAL, VALUE_TEXT, NULL),
    LIST(skipped, OPTIONAL, VALUE_TEXT, NULL),
    LIST(allow_hosts, OPTIONAL, VALUE_TEXT, NULL),
    LIST(credentials, OPTIONAL, VALUE_TEXT, NULL),
    FIELD(service, NULLABLE),
    FIELD(editor, NULLABLE),
    FIELD(keeps_going, DEFAULTED),
    LIST(needs, OPTIONAL, VALUE_TEXT, NULL))};
#undef STRUCT

#define STRUCT struct scan_source
static const struct format scan_source_format = {FIELDS(
    FIELD(program, REQUIRED),
    FIELD(accelerator, REQUIRED),
    FIELD(commit, OPTIONAL),
    FIELD(project, OPTIONAL),
    LIST(names, OPTIONAL, VALUE_TEXT, NULL))};
#undef STRUCT

#define STRUCT struct reuse
const struct format reuse_format = {FIELDS(
    FIELD(at, REQUIRED),
    FIELD(commit, OPTIONAL))};
#undef STRUCT

#define STRUCT struct basis
const struct format basis_format = {FIELDS(
    FIELD(format, REQUIRED),
    FIELD(depth, REQUIRED),
    MAP(files, REQUIRED, &pair_format))};
#undef STRUCT

/* What is referred to comes before what refers to it. */
#define STRUCT struct plan
const struct format plan_format = {FIELDS(
    FIELD(format, REQUIRED),
    FIELD(suite, REQUIRED),
    FIELD(created, REQUIRED),
    FIELD(catalogue_version, OPTIONAL),
    ONE(options, REQUIRED, VALUE_STRUCT, &plan_options_format),
    MAP(catalogue, REQUIRED, &listed_payload_format),
    MAP(agent_catalogue, OPTIONAL, &listed_payload_format),
    MAP(shipped_proofs, REQUIRED, &listed_proof_format),
    LIST(only_proofs, OPTIONAL, VALUE_ENUM, proof_names),
    MAP(profiles, REQUIRED, &profile_format),
    MAP(payloads, REQUIRED, &manifest_format),
    LIST(setups, OPTIONAL, VALUE_POINTER, &found_setup_format),
    ONE(scan, OPTIONAL, VALUE_POINTER, &scan_options_format),
    ONE(source, OPTIONAL, VALUE_POINTER, &scan_source_format),
    ONE(reused, OPTIONAL, VALUE_POINTER, &reuse_format),
    ONE(shard, OPTIONAL, VALUE_POINTER, &shard_format),
    INLINE(work, &workload_format))};
#undef STRUCT
/* clang-format on */
