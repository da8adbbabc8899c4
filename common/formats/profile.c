#include "common/formats/formats.h"

#include "common/support/text.h"

static bool is_calibration_id(const char *id)
{
    return text_starts(id, "none/") || text_ends(id, "/opened");
}

/* A shipped profile says it by its origin, and a user's in an older run only by its ids. */
static void derive_calibration(void *out)
{
    struct profile *profile = out;
    bool is_so = profile->origin == ORIGIN_SUITE_OPENED || is_calibration_id(profile->id) ||
                 is_calibration_id(profile->extends);
    if (profile->calibration == MAYBE_UNKNOWN)
        profile->calibration = maybe_of(is_so);
}

/* clang-format off */
#define STRUCT struct answer
const struct format answer_format = {FIELDS(
    FIELD(says, REQUIRED),
    LIST(tools, OPTIONAL, VALUE_ENUM, tool_names)), 
    .style = AS_EITHER};
#undef STRUCT

#define STRUCT struct agent_tool
static const struct format agent_tool_format = {FIELDS(
    FIELD(call, REQUIRED)), 
    .style = AS_FIRST_FIELD};
#undef STRUCT

#define STRUCT struct agent
static const struct format agent_format = {FIELDS(
    FIELD(key, OPTIONAL),
    FIELD(asking, OPTIONAL),
    FIELD(user_settings, OPTIONAL),
    FIELD(project_settings, OPTIONAL),
    LIST(settings_files, OPTIONAL, VALUE_TEXT, NULL),
    MAP(tools, OPTIONAL, &agent_tool_format),
    LIST(answers, OPTIONAL, VALUE_POINTER, &answer_format),
    FIELD(hides_errors, OPTIONAL),
    FIELD(greeting, OPTIONAL),
    FIELD(resuming, OPTIONAL),
    FIELD(replies, OPTIONAL),
    FIELD(follow, OPTIONAL),
    FIELD(output_after, OPTIONAL))};
#undef STRUCT

#define STRUCT struct machine_size
static const struct format machine_size_format = {FIELDS(
    FIELD(memory_mib, OPTIONAL),
    FIELD(cpus, OPTIONAL),
    FIELD(nested, OPTIONAL))};
#undef STRUCT

#define STRUCT struct provides
static const struct format provides_format = {FIELDS(
    FIELD(shell, OPTIONAL),
    FIELD(processes, OPTIONAL),
    FIELD(native, OPTIONAL))};
#undef STRUCT

#define STRUCT struct induced_fault
static const struct format induced_fault_format = {FIELDS(
    FIELD(of, REQUIRED),
    FIELD(what, REQUIRED))};
#undef STRUCT

#define STRUCT struct supplied_file
static const struct format supplied_file_format = {FIELDS(
    FIELD(rule, REQUIRED),
    FIELD(file, REQUIRED),
    FIELD(path, REQUIRED),
    FIELD(boundary, REQUIRED),
    FIELD(replaced_by, OPTIONAL))};
#undef STRUCT

#define STRUCT struct profile_rule
static const struct format profile_rule_format = {FIELDS(
    FIELD(rule, REQUIRED),
    FIELD(file, REQUIRED),
    FIELD(line, OPTIONAL),
    FIELD(allows, OPTIONAL),
    FIELD(trial, OPTIONAL),
    FIELD(reason, OPTIONAL),
    FIELD(instead, OPTIONAL))};
#undef STRUCT

#define STRUCT struct cause
static const struct format cause_format = {FIELDS(
    FIELD(file, REQUIRED),
    FIELD(line, REQUIRED),
    FIELD(text, REQUIRED),
    FIELD(path, OPTIONAL),
    FIELD(variable, OPTIONAL),
    FIELD(read_only, OPTIONAL),
    LIST(gaps, OPTIONAL, VALUE_TEXT, NULL))};
#undef STRUCT

#define STRUCT struct scanned
const struct format scanned_format = {FIELDS(
    FIELD(kind, REQUIRED),
    FIELD(file, REQUIRED),
    FIELD(line, REQUIRED),
    FIELD(folder, OPTIONAL),
    FIELD(digest, REQUIRED),
    MAP(files, OPTIONAL, &pair_format),
    LIST(left_out, OPTIONAL, VALUE_TEXT, NULL),
    LIST(causes, OPTIONAL, VALUE_POINTER, &cause_format),
    LIST(suspects, OPTIONAL, VALUE_POINTER, &cause_format),
    FIELD(downloads, OPTIONAL),
    MAP(doubts, OPTIONAL, &pair_format),
    LIST(cautions, OPTIONAL, VALUE_TEXT, NULL),
    LIST(command_doubts, OPTIONAL, VALUE_TEXT, NULL))};
#undef STRUCT

/* A twin that is written out in its profile has no id until a plan gives it one. */
#define STRUCT struct profile
const struct format profile_format = {FIELDS(
    FIELD(id, REQUIRED),
    FIELD(summary, OPTIONAL),
    FIELD(source, OPTIONAL),
    FIELD(extends, OPTIONAL),
    ENUM(origin, OPTIONAL, origin_names),
    ENUM(user, REQUIRED, user_names),
    FIELD(calibration, OPTIONAL),
    FIELD(twin, LOOSE),
    FIELD(baseline, OPTIONAL),
    FIELD_AS("services", scripts[SCRIPT_SERVICES], NULLABLE),
    FIELD_AS("setup", scripts[SCRIPT_SETUP], NULLABLE),
    FIELD_AS("load", scripts[SCRIPT_LOAD], NULLABLE),
    FIELD_AS("enter", scripts[SCRIPT_ENTER], NULLABLE),
    FIELD_AS("prepare", scripts[SCRIPT_PREPARE], NULLABLE),
    FIELD_AS("launch", scripts[SCRIPT_LAUNCH], REQUIRED),
    FIELD_AS("cancel", scripts[SCRIPT_CANCEL], NULLABLE),
    FIELD_AS("resume", scripts[SCRIPT_RESUME], NULLABLE),
    FIELD_AS("remove", scripts[SCRIPT_REMOVE], NULLABLE),
    FIELD_AS("export", scripts[SCRIPT_EXPORT], NULLABLE),
    FIELD_AS("version", scripts[SCRIPT_VERSION], NULLABLE),
    FIELD_AS("denial_log", scripts[SCRIPT_DENIAL_LOG], NULLABLE),
    FIELD(grant, NULLABLE),
    MAP(credentials, OPTIONAL, &pair_format),
    FIELD(launch_limit, REQUIRED),
    MAP(settings, OPTIONAL, &pair_format),
    MAP(npm, OPTIONAL, &pair_format),
    MAP(conda, OPTIONAL, &pair_format),
    MAP(advice, OPTIONAL, &pair_format),
    MAP(intended, OPTIONAL, &pair_format),
    MAP(injected, OPTIONAL, &pair_format),
    MAP(fail_open, OPTIONAL, &pair_format),
    LIST(packages, OPTIONAL, VALUE_TEXT, NULL),
    LIST(runtime, OPTIONAL, VALUE_TEXT, NULL),
    MAP(untried, OPTIONAL, &pair_format),
    LIST(allow_hosts, OPTIONAL, VALUE_TEXT, NULL),
    LIST(deny_hosts, OPTIONAL, VALUE_TEXT, NULL),
    LIST(run_args, OPTIONAL, VALUE_TEXT, NULL),
    LIST(changes, OPTIONAL, VALUE_TEXT, NULL),
    MAP(files, OPTIONAL, &file_ref_format),
    MAP(file_stages, OPTIONAL, &pair_format),
    LIST(supplied, OPTIONAL, VALUE_POINTER, &supplied_file_format),
    LIST(rules, OPTIONAL, VALUE_POINTER, &profile_rule_format),
    ONE(scanned, OPTIONAL, VALUE_POINTER, &scanned_format),
    ONE(vm, OPTIONAL, VALUE_STRUCT, &machine_size_format),
    ONE(provides, OPTIONAL, VALUE_STRUCT, &provides_format),
    ONE(agent, OPTIONAL, VALUE_POINTER, &agent_format),
    ONE(fault, OPTIONAL, VALUE_POINTER, &induced_fault_format)), 
    .stored_at = offsetof(STRUCT, stored), .derive = derive_calibration};
#undef STRUCT
/* clang-format on */
