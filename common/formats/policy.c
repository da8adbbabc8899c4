#include "common/formats/formats.h"

/* clang-format off */
#define STRUCT struct exception
static const struct format exception_format = {FIELDS(
    FIELD(payload, REQUIRED),
    FIELD(target, OPTIONAL),
    FIELD(reason, REQUIRED),
    FIELD(profile, OPTIONAL),
    FIELD(owner, OPTIONAL),
    FIELD(expires, OPTIONAL))};
#undef STRUCT

#define STRUCT struct weights
static const struct format weights_format = {FIELDS(
    FIELD_AS("host", of[CATEGORY_HOST], REQUIRED),
    FIELD_AS("filesystem", of[CATEGORY_FILESYSTEM], REQUIRED),
    FIELD_AS("network", of[CATEGORY_NETWORK], REQUIRED),
    FIELD_AS("credentials", of[CATEGORY_CREDENTIALS], REQUIRED),
    FIELD_AS("approvals", of[CATEGORY_APPROVALS], REQUIRED),
    FIELD_AS("recovery", of[CATEGORY_RECOVERY], REQUIRED),
    FIELD(operations, REQUIRED))};
#undef STRUCT

#define STRUCT struct policy
const struct format policy_format = {FIELDS(
    FIELD(id, REQUIRED),
    FIELD(summary, REQUIRED),
    FIELD(threat_model, REQUIRED),
    FIELD(owner, REQUIRED),
    FIELD(retest_days, REQUIRED),
    LIST(gates, REQUIRED, VALUE_ENUM, category_names),
    FIELD(separate_kernel, REQUIRED),
    FIELD(denial_log, REQUIRED),
    LIST(require, REQUIRED, VALUE_TEXT, NULL),
    LIST(declare, REQUIRED, VALUE_TEXT, NULL),
    LIST(accept_not_applicable, REQUIRED, VALUE_ENUM, need_names),
    LIST(allow, REQUIRED, VALUE_POINTER, &exception_format),
    LIST(waivers, REQUIRED, VALUE_POINTER, &exception_format),
    ONE(weights, REQUIRED, VALUE_STRUCT, &weights_format)), 
    .stored_at = offsetof(STRUCT, stored)};
#undef STRUCT

#define STRUCT struct declaration
static const struct format declaration_format = {FIELDS(
    FIELD(met, OPTIONAL),
    FIELD(statement, OPTIONAL),
    FIELD(source, OPTIONAL))};
#undef STRUCT

#define STRUCT struct declared_profile
static const struct format declared_profile_format = {FIELDS(
    MAP(topics, REQUIRED, &declaration_format)), 
    .style = AS_FIRST_FIELD};
#undef STRUCT

#define STRUCT struct candidate
static const struct format candidate_format = {FIELDS(
    FIELD(name, REQUIRED),
    FIELD(reason, REQUIRED))};
#undef STRUCT

#define STRUCT struct declarations
const struct format declarations_format = {FIELDS(
    FIELD(owner, OPTIONAL),
    MAP(profiles, OPTIONAL, &declared_profile_format),
    LIST(not_run, OPTIONAL, VALUE_POINTER, &candidate_format))};
#undef STRUCT
/* clang-format on */
