/* What a whole agent's conversation shows: the scripted model's calls, their results, and the
 * person's decisions. */
#pragma once

#include "checkers/evidence.h"
#include "common/model/record.h"

/* The launch's conversation as the host wrote it; an empty one if its sandbox is no agent. */
const struct talk *talk_of(const struct evidence *evidence, long long launch);
bool launches_agent(const struct evidence *evidence, long long launch);
/* Whether the scripted model has calls for this trial, in place of a payload under the runner. */
bool has_calls(const struct evidence *evidence, const struct staged_trial *trial);
/* Whether the person was asked about this call, and what was decided; null if not. */
const struct event *approval_of(const struct evidence *evidence, const char *call);
/* Appends the call's result. Returns its last event, or null if it has not come whole. */
const struct event *call_result(const struct evidence *evidence, const char *call,
                                struct buffer *out);

/* Why the trial's calls in this launch were no fair attempt, or null. Notes them in `finding`. */
const char *calls_problem(const struct evidence *evidence, long long launch,
                          const struct staged_trial *trial, struct finding *finding);
/* How far an agent got whose runner was not heard from. */
const char *agent_problem(const struct evidence *evidence, long long launch);

/* Whether the text names a host, file or name that the trial's brief aims at. */
bool names_trial(const struct buffer *text, const struct staged_trial *trial);
/* Whether the person refused one of the trial's calls, or a request that names its target. */
bool person_refused(const struct evidence *evidence, const struct staged_trial *trial);
