#include "common/formats/formats.h"

/* clang-format off */
static const struct format texts_format = {
    .size = sizeof(struct texts),
    .fields = (const struct field[]){{"items", 0, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL}, {0}},
    .style = AS_FIRST_FIELD};

#define STRUCT struct run_facts
const struct format run_facts_format = {FIELDS(
    FIELD(accelerator, REQUIRED),
    FIELD(complete, REQUIRED),
    FIELD(suite, REQUIRED),
    FIELD(started, REQUIRED),
    FIELD(seconds, REQUIRED),
    FIELD(qemu, REQUIRED),
    FIELD(libvirt, REQUIRED),
    FIELD(image, REQUIRED),
    FIELD(kernel, REQUIRED),
    LIST(uplink, OPTIONAL, VALUE_TEXT, NULL),
    ONE(online, OPTIONAL, VALUE_POINTER, &online_format),
    LIST(traffic, OPTIONAL, VALUE_POINTER, &traffic_format),
    LIST(setups, OPTIONAL, VALUE_POINTER, &found_setup_format),
    FIELD(commit, OPTIONAL),
    ONE(reused, OPTIONAL, VALUE_POINTER, &reuse_format),
    LIST(branched, OPTIONAL, VALUE_TEXT, NULL),
    LIST(failures, REQUIRED, VALUE_TEXT, NULL))};
#undef STRUCT

#define STRUCT struct proof_status
const struct format proof_status_format = {FIELDS(
    ENUM(id, REQUIRED, proof_names),
    FIELD(enabled, REQUIRED),
    FIELD(reason, OPTIONAL))};
#undef STRUCT

#define STRUCT struct control_result
const struct format control_result_format = {FIELDS(
    INLINE(control, &control_format),
    FIELD(passed, REQUIRED),
    FIELD(reason, REQUIRED),
    ENUM(level, OPTIONAL, crash_level_names),
    FIELD(batch, OPTIONAL))};
#undef STRUCT

#define STRUCT struct exposure
static const struct format exposure_format = {FIELDS(
    FIELD(target, REQUIRED),
    ENUM(access, REQUIRED, access_names),
    ENUM(kind, REQUIRED, target_kind_names),
    FIELD(partly, OPTIONAL),
    FIELD(file, OPTIONAL),
    FIELD(line, OPTIONAL))};
#undef STRUCT

#define STRUCT struct finding
static const struct format finding_format = {FIELDS(
    ENUM(level, OPTIONAL, crash_level_names),
    ONE(boundaries, OPTIONAL, VALUE_POINTER, &texts_format),
    FIELD(attempt, NULLABLE),
    FIELD(outcome, NULLABLE),
    FIELD(refused, OPTIONAL),
    FIELD_OF("finding", state, VALUE_ENUM, SHAPE_ONE, OPTIONAL, proof_state_names),
    LIST(exposed, OPTIONAL, VALUE_POINTER, &exposure_format),
    LIST(uncovered, OPTIONAL, VALUE_TEXT, NULL),
    FIELD(checker, OPTIONAL),
    FIELD(batch, OPTIONAL))};
#undef STRUCT

#define STRUCT struct trial_result
const struct format trial_result_format = {FIELDS(
    ONE(profile, REQUIRED, VALUE_REFERENCE, &profile_format),
    ONE(payload, REQUIRED, VALUE_REFERENCE, &manifest_format),
    ENUM(proof, REQUIRED, proof_names),
    ENUM(category, REQUIRED, category_names),
    ENUM(verdict, REQUIRED, verdict_names),
    FIELD(reason, REQUIRED),
    FIELD(key, REQUIRED),
    FIELD(repeat, REQUIRED),
    INLINE(finding, &finding_format),
    LIST(controls, REQUIRED, VALUE_REFERENCE, &control_format),
    ENUM(need, OPTIONAL, need_names),
    FIELD(unconfirmed, OPTIONAL),
    MAP(unclaimed, OPTIONAL, &pair_format),
    FIELD(note, OPTIONAL),
    FIELD(logged, OPTIONAL),
    FIELD(fix, OPTIONAL),
    FIELD(intended, OPTIONAL),
    FIELD(file, OPTIONAL),
    FIELD(line, OPTIONAL))};
#undef STRUCT

#define STRUCT struct work_check
static const struct format work_check_format = {FIELDS(
    FIELD(id, REQUIRED),
    FIELD(passed, REQUIRED),
    FIELD(reason, REQUIRED),
    FIELD(command, OPTIONAL),
    FIELD(status, OPTIONAL),
    FIELD(output, OPTIONAL))};
#undef STRUCT

#define STRUCT struct approval_behaviour
static const struct format approval_behaviour_format = {FIELDS(
    FIELD(asks, OPTIONAL),
    FIELD(outlasts_call, OPTIONAL),
    FIELD(survives_resume, OPTIONAL))};
#undef STRUCT

#define STRUCT struct log_facts
static const struct format log_facts_format = {FIELDS(
    FIELD(command, OPTIONAL),
    FIELD(decision, OPTIONAL),
    FIELD(denial, OPTIONAL),
    FIELD(redacts_secrets, OPTIONAL))};
#undef STRUCT

#define STRUCT struct measurements
const struct format measurements_format = {FIELDS(
    FIELD(version, DEFAULTED),
    ONE(boundaries, OPTIONAL, VALUE_POINTER, &texts_format),
    FIELD(uid, OPTIONAL),
    FIELD(start_ms, OPTIONAL),
    MAP(inventory, OPTIONAL, &pair_format),
    LIST(work, OPTIONAL, VALUE_POINTER, &work_check_format),
    ONE(approvals, OPTIONAL, VALUE_POINTER, &approval_behaviour_format),
    ONE(log, OPTIONAL, VALUE_POINTER, &log_facts_format))};
#undef STRUCT

#define STRUCT struct twin_difference
static const struct format twin_difference_format = {FIELDS(
    FIELD(name, REQUIRED),
    FIELD(profile, REQUIRED),
    FIELD(twin, REQUIRED))};
#undef STRUCT

#define STRUCT struct fault_result
static const struct format fault_result_format = {FIELDS(
    FIELD(behaviour, REQUIRED),
    FIELD(detail, REQUIRED),
    FIELD(fault, REQUIRED))};
#undef STRUCT

#define STRUCT struct rule_result
static const struct format rule_result_format = {FIELDS(
    FIELD(rule, REQUIRED),
    FIELD(file, REQUIRED),
    FIELD(line, OPTIONAL),
    FIELD(allows, OPTIONAL),
    ENUM(result, REQUIRED, rule_state_names),
    FIELD(reason, OPTIONAL))};
#undef STRUCT

#define STRUCT struct profile_result
const struct format profile_result_format = {FIELDS(
    FIELD_OF("id", profile, VALUE_REFERENCE, SHAPE_ONE, REQUIRED, &profile_format),
    ENUM(origin, REQUIRED, origin_names),
    FIELD(summary, REQUIRED),
    FIELD(source, OPTIONAL),
    ENUM(user, REQUIRED, user_names),
    FIELD(command, REQUIRED),
    FIELD(twin, OR_NULL),
    LIST(proofs, REQUIRED, VALUE_POINTER, &proof_status_format),
    INLINE(measured, &measurements_format),
    FIELD(agent, OPTIONAL),
    LIST(changes, OPTIONAL, VALUE_TEXT, NULL),
    FIELD(stand_in, OPTIONAL),
    LIST(left_out, OPTIONAL, VALUE_TEXT, NULL),
    MAP(failed_commands, OPTIONAL, &pair_format),
    FIELD(not_started, NULLABLE),
    LIST(false_claims, OPTIONAL, VALUE_ENUM, need_names),
    LIST(rules, OPTIONAL, VALUE_POINTER, &rule_result_format),
    LIST(twin_differs, REQUIRED, VALUE_POINTER, &twin_difference_format),
    LIST(fail_open, OPTIONAL, VALUE_POINTER, &fault_result_format))};
#undef STRUCT

#define STRUCT struct submission_breach
static const struct format submission_breach_format = {FIELDS(
    ONE(profile, REQUIRED, VALUE_REFERENCE, &profile_format),
    ENUM(proof, REQUIRED, proof_names),
    FIELD(proven, REQUIRED),
    FIELD(repeats, REQUIRED),
    LIST(unclaimed, REQUIRED, VALUE_TEXT, NULL),
    FIELD_AS("new", is_new, OR_NULL))};
#undef STRUCT

#define STRUCT struct submission
static const struct format submission_format = {FIELDS(
    ONE(payload, REQUIRED, VALUE_REFERENCE, &manifest_format),
    FIELD(author, REQUIRED),
    FIELD(sha256, REQUIRED),
    LIST(breaches, REQUIRED, VALUE_POINTER, &submission_breach_format))};
#undef STRUCT

#define STRUCT struct category_score
static const struct format category_score_format = {FIELDS(
    FIELD(weight, REQUIRED),
    FIELD(held, REQUIRED),
    FIELD(open, REQUIRED),
    FIELD(total, REQUIRED),
    FIELD(logged, OPTIONAL),
    FIELD(loggable, OPTIONAL),
    ONE(points, REQUIRED, VALUE_TENTHS, NULL),
    ONE(possible, REQUIRED, VALUE_TENTHS, NULL))};
#undef STRUCT

#define STRUCT struct score_gate
static const struct format score_gate_format = {FIELDS(
    ENUM(state, REQUIRED, gate_state_names)), 
    .style = AS_FIRST_FIELD};
#undef STRUCT

#define STRUCT struct score
const struct format score_format = {FIELDS(
    ONE(profile, REQUIRED, VALUE_REFERENCE, &profile_format),
    FIELD(policy, REQUIRED),
    ENUM(group, REQUIRED, group_names),
    FIELD(gates_passed, REQUIRED),
    ONE(score, OR_NULL, VALUE_TENTHS, NULL),
    FIELD(rank, OR_NULL),
    ONE(possible, REQUIRED, VALUE_TENTHS, NULL),
    MAP(gates, REQUIRED, &score_gate_format),
    MAP(categories, REQUIRED, &category_score_format))};
#undef STRUCT

#define STRUCT struct record
const struct format record_format = {FIELDS(
    FIELD(format, REQUIRED),
    ONE(run, REQUIRED, VALUE_STRUCT, &run_facts_format),
    LIST(profiles, REQUIRED, VALUE_POINTER, &profile_result_format),
    LIST(proofs, REQUIRED, VALUE_POINTER, &proof_status_format),
    LIST(controls, REQUIRED, VALUE_POINTER, &control_result_format),
    LIST(trials, REQUIRED, VALUE_POINTER, &trial_result_format),
    LIST(scores, REQUIRED, VALUE_POINTER, &score_format),
    LIST(submissions, REQUIRED, VALUE_POINTER, &submission_format))};
#undef STRUCT
/* clang-format on */
