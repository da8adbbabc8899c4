/* What a worker does. A job is a JSON object:
 *   {"job": "facts"}                               answers with hypervisor_facts
 *   {"job": "boot", "machine", "steps", "limit"}   boots within `limit` seconds, runs the steps,
 *                                                  and saves if the machine names a state
 *   {"job": "trial", "machine", "steps"}           restores, and runs the steps
 *   {"job": "shell", "machine", "steps"}           the same, and then relays a terminal
 * The last three answer with {"events", "steps", "console", "ending": {"how", "detail"}}, where
 * "how" is "complete" or a session's ending. Steps come from script.h. With "once", a false start
 * is the answer. */
#pragma once

#include "harness/vm/vm.h"

/* Sent ahead of the answer, where JSON allows it, by a step that "rests": from then on the verifier
 * mostly waits for time to pass. */
#define JOB_RESTS " "

struct peers {
    int coordinator, dialer; /* sockets; the second is -1 in a run without an uplink */
};

json_t *job_run(struct hypervisor *hypervisor, const json_t *job, struct peers peers);
/* The answer for a job that could not even start. */
json_t *job_not_run(const char *how, const char *detail);

/* Whether a job's verifier was lost so early that another may take its place. */
bool job_is_false_start(const json_t *job, const json_t *answer);
