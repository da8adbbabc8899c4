#include "common/formats/formats.h"

/* clang-format off */
#define STRUCT struct host_facts
const struct format host_facts_format = {FIELDS(
    FIELD(system, REQUIRED),
    FIELD(architecture, REQUIRED),
    FIELD(cores, REQUIRED),
    FIELD(memory_mib, REQUIRED))};
#undef STRUCT

#define STRUCT struct redaction
static const struct format redaction_format = {FIELDS(
    FIELD(line, REQUIRED),
    FIELD(kind, REQUIRED))};
#undef STRUCT

#define STRUCT struct kept_file
static const struct format kept_file_format = {FIELDS(
    FIELD(of, REQUIRED),
    FIELD(name, REQUIRED),
    FIELD(sha256, REQUIRED),
    FIELD(kept, REQUIRED),
    LIST(redactions, REQUIRED, VALUE_POINTER, &redaction_format))};
#undef STRUCT

#define STRUCT struct inputs
const struct format inputs_format = {FIELDS(
    FIELD(format, REQUIRED),
    ONE(host, REQUIRED, VALUE_STRUCT, &host_facts_format),
    LIST(files, REQUIRED, VALUE_POINTER, &kept_file_format))};
#undef STRUCT
/* clang-format on */
