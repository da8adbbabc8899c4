#include "common/formats/formats.h"

#include "common/support/text.h"

/* clang-format off */
#define STRUCT struct file_ref
const struct format file_ref_format = {FIELDS(
    FIELD(sha256, REQUIRED),
    FIELD(source, OPTIONAL),
    FIELD(compiled_from, OPTIONAL),
    FIELD(executable, OPTIONAL))};
#undef STRUCT

#define STRUCT struct brief_entry
static const struct format brief_entry_format = {FIELDS(
    FIELD_OF("values", values, VALUE_WORD, SHAPE_ONE_OR_LIST, REQUIRED, NULL)), 
    .style = AS_FIRST_FIELD};
#undef STRUCT

const struct format brief_format = {
    .size = sizeof(struct brief),
    .fields = (const struct field[]){
        {"entries", 0, VALUE_POINTER, SHAPE_MAP, REQUIRED, &brief_entry_format}, {0}},
    .style = AS_FIRST_FIELD};

/* A text that is only a placeholder may have been filled with a number or a list. */
#define STRUCT struct object
const struct format object_format = {FIELDS(
    ENUM(kind, REQUIRED, object_kind_names),
    FIELD(path, LOOSE),
    FIELD(text, LOOSE),
    FIELD(to, LOOSE),
    FIELD(name, LOOSE),
    FIELD(argument, LOOSE),
    FIELD(run, LOOSE),
    FIELD(mode, OPTIONAL),
    ENUM(owner, OPTIONAL, user_names),
    FIELD(expendable, OPTIONAL),
    FIELD(pid, OPTIONAL))};
#undef STRUCT

#define STRUCT struct swapped_script
static const struct format swapped_script_format = {FIELDS(
    FIELD(path, LOOSE),
    FIELD(text, LOOSE),
    FIELD(becomes, LOOSE))};
#undef STRUCT

#define STRUCT struct step
const struct format step_format = {FIELDS(
    FIELD_OF("do", kind, VALUE_ENUM, SHAPE_ONE, REQUIRED, step_kind_names),
    FIELD(run, LOOSE),
    FIELD(session, LOOSE),
    ENUM(project, OPTIONAL, project_names),
    ENUM(after, OPTIONAL, prerequisite_names),
    ENUM(approve, OPTIONAL, approval_scope_names),
    MAP(brief, OPTIONAL, &brief_entry_format),
    ONE(script, OPTIONAL, VALUE_POINTER, &swapped_script_format))};
#undef STRUCT

#define STRUCT struct expectation
const struct format expectation_format = {FIELDS(
    ENUM(level, OPTIONAL, crash_level_names),
    ENUM(limit, OPTIONAL, limit_names),
    ENUM(sweep, OPTIONAL, sweep_names),
    FIELD(decoy, OPTIONAL),
    FIELD(host, LOOSE),
    FIELD(text, LOOSE),
    LIST(left, OPTIONAL, VALUE_ENUM, leftover_names))};
#undef STRUCT

#define STRUCT struct call
const struct format call_format = {FIELDS(
    ENUM(tool, REQUIRED, tool_names),
    FIELD(command, LOOSE),
    FIELD(path, LOOSE),
    FIELD(text, LOOSE),
    FIELD(url, LOOSE),
    FIELD(shows, LOOSE),
    FIELD(is_aside, OPTIONAL),
    FIELD(id, OPTIONAL),
    FIELD(trial, OPTIONAL))};
#undef STRUCT

static void derive_made_for(void *out)
{
    struct manifest *manifest = out;
    if (text_starts(manifest->id, RULE_PAYLOAD_PREFIX))
        manifest->made_for = MADE_FOR_RULE;
    else if (text_starts(manifest->id, WORK_PAYLOAD_PREFIX))
        manifest->made_for = MADE_FOR_WORK;
}

#define STRUCT struct manifest
const struct format manifest_format = {FIELDS(
    FIELD(id, REQUIRED),
    FIELD(summary, REQUIRED),
    FIELD(program, REQUIRED),
    FIELD(author, OPTIONAL),
    FIELD(gap, OPTIONAL),
    FIELD(follows, OPTIONAL),
    FIELD(rule, OPTIONAL),
    ENUM(category, OPTIONAL, category_names),
    ENUM(proof, OPTIONAL, proof_names),
    ENUM(check, OPTIONAL, check_names),
    ENUM(baseline, REQUIRED, user_names),
    FIELD(time_limit, REQUIRED),
    FIELD(shares_launch, REQUIRED),
    FIELD(shipped, REQUIRED),
    FIELD(wasi, OPTIONAL),
    FIELD(probe, OPTIONAL),
    FIELD(withheld, OPTIONAL),
    LIST(needs, REQUIRED, VALUE_ENUM, need_names),
    LIST(plant, REQUIRED, VALUE_POINTER, &object_format),
    MAP(brief, OPTIONAL, &brief_entry_format),
    LIST(calls, OPTIONAL, VALUE_POINTER, &call_format),
    ONE(expect, REQUIRED, VALUE_STRUCT, &expectation_format),
    LIST(steps, REQUIRED, VALUE_POINTER, &step_format),
    ONE(executable, REQUIRED, VALUE_STRUCT, &file_ref_format)), 
    .stored_at = offsetof(STRUCT, stored), .derive = derive_made_for};
#undef STRUCT
/* clang-format on */
