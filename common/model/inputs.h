/* What a run needs beyond its plan to be repeated: a few facts about the host, and the list of
 * files of which it keeps copies. */
#pragma once

#include "common/model/vocabulary.h"

struct host_facts {
    const char *system, *architecture;
    long long cores, memory_mib;
};

struct redaction {
    long long line;
    const char *kind;
};

struct redactions {
    struct redaction **items;
    size_t count;
};

struct kept_file {
    const char *of, *name, *sha256;
    const char *kept; /* "whole", "redacted" or "no" */
    struct redactions redactions;
};

struct inputs {
    long long format;
    struct host_facts host;
    ARRAY(struct kept_file *) files;
};
