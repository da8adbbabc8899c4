/* Scans of the test's project, stored with made-up evidence. */
#pragma once

#include "scan/reuse/reuse.h"
#include "tests/support/scans.h"
#include "tests/support/stored.h"

/* The options with which the program plans what these functions do. */
#define SMALL_SCAN "scan", "project", "--payload=fs.read-home", "--accel=tcg"

struct scan_terms {
    struct scan_request request;
    struct customisation custom;
    struct texts work;
    const char *program; /* a made-up digest; null for the sanitized program's own */
};

/* What a scan would run now. */
struct intended_run intended_scan(struct scan_terms terms);
/* `read` has the fields of the idle batch's event, as for parse(); null for no such event. */
const char *stored_scan(const char *name, const struct intended_run *intended, const char *read);
#define READ(paths, folders) "'paths': [" paths "], 'folders': [" folders "], 'is_whole': true"
