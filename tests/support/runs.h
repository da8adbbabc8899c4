/* For tests that boot real verifiers. Their runs are kept in build/tests/runs until the test
 * program starts again, so that tests can share one and a person can look into a failure.
 * With $TEST_RUNS they go there, and whoever set it removes them. */
#pragma once

#include "tests/support/expected.h"
#include "tests/support/own.h"

#define TIGHT "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --die-with-parent"
enum { RUN_ARGUMENT_LIMIT = 200 };

struct run {
    int status;
    const char *out, *err;
    const char *folder;
    json_t *record;
};

/* Runs the released program with `--out`, unless a test has already made the run of this name.
 * $SANDSIEVE_UNDER_TEST names another build of it, to see what a test makes of that. */
struct run shared_run(const char *name, const char *const *arguments);
#define RUN(name, ...) shared_run(name, (const char *const[]){__VA_ARGS__, NULL})

/* A few shipped profiles, and `--wrap 'env {cmd}'`, on every payload. */
struct run sample_run(void);

/* One profile of tests/expected, or its whole family if the name ends in a star, on every payload.
 */
struct run table_run(const char *glob);

const json_t *trial_of(const struct run *run, const char *profile, const char *payload);
/* Whether the trial lists this target, or a folder that stands for it. */
bool is_exposed(const struct run *run, const char *profile, const char *payload,
                const char *target);
void assert_status(const struct run *run, int status);
/* `payloads` is a space-separated list. */
void assert_verdicts(const struct run *run, const char *profile, const char *verdict,
                     const char *payloads);
/* Compares each trial of the run's shipped profiles with tests/expected. */
void assert_as_expected(const struct run *run);
