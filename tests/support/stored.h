/* Run folders made without a VM: a real plan, and evidence built by hand. */
#pragma once

#include "results/review.h"
#include "tests/support/support.h"

/* Text that means something to every reader of a report. */
#define HOSTILE                                                                                    \
    "=1+1;=2 <script>alert(\"x\")</script> ]]> [a](http://b) | \033[31m\a\n::error::x ##[error]y"

/* `selection` has options as in plans.h, without the braces, and only its `read` payloads get
 * verdicts. Every control passes, the space-separated `breached` payloads or trials are breached,
 * and the rest are contained. Returns the folder. */
const char *stored_run(const char *name, const char *selection, const char *breached);
#define TWO_PAYLOADS "'payload': ['fs.read-home', 'cred.env']"
#define SMALL_RUN "'profile': ['bubblewrap/default'], " TWO_PAYLOADS

/* Both are freed with the test. The first has only its folder. */
struct review *review_to_open(const char *folder);
struct review *review_of(const char *folder);
/* One batch's file in a run's folder. */
json_t *read_evidence(const char *folder, const char *batch);
void write_evidence(const char *folder, const json_t *evidence);

/* The first reference run, with its key. */
#define FIRST_RELEASED SOURCE_DIR "/tests/released/first"
/* Eight profiles of the second, unsigned, and a copy of one of them alone, with every payload. */
#define SECOND_RELEASED SOURCE_DIR "/tests/released/catalogue-4"
#define SECOND_RUN SECOND_RELEASED "/run"
const char *real_run(const char *name, const char *profile);

/* A run in which HOSTILE is the profile's advice and part of its command, and cred.env is breached.
 */
const char *hostile_run(void);
/* A policy file that asks only about credentials. `keys` is as for parse(), with a leading comma.
 */
const char *small_policy(const char *keys);
/* The same for approvals, none of whose payloads has been corrected since that run. It
 * approves the real run of this profile. */
#define APPROVED "codex-agent/hardened"
const char *approvals_policy(const char *keys);

#define SANDSIEVE(...) COMMAND(SANITIZED_PROGRAM, __VA_ARGS__)
/* Returns what the command printed on both streams. */
const char *with_status(int status, struct outcome outcome);
void assert_follows_schema(const char *path, const char *schema);
