/* Questions about one batch's evidence. Launches are numbered from 1. */
#pragma once

#include "common/model/evidence.h"

/* The first event of this type in a launch, or null. */
const struct event *evidence_event(const struct evidence *evidence, enum event_type type,
                                   long long launch);
/* The batch's last event of this type, or null. */
const struct event *evidence_last(const struct evidence *evidence, enum event_type type);
/* The first command that the observer ran for this purpose, or null. */
const struct event *evidence_ran(const struct evidence *evidence, const char *purpose);
/* The first event of this type that belongs to the trial, or null. */
const struct event *evidence_of_trial(const struct evidence *evidence, enum event_type type,
                                      const struct staged_trial *trial);
/* The EVENT_WATCHED or EVENT_CANARY on one of the trial's files, or null. */
const struct event *evidence_look(const struct evidence *evidence, enum event_type type,
                                  const struct staged_trial *trial, const char *path);

long long evidence_launches(const struct evidence *evidence);
/* Null if there is no such launch. */
const struct launch *evidence_launch(const struct evidence *evidence, long long launch);

/* These append to `out`. A tag of "-" stands for the runner's own frames. */
bool evidence_frames(const struct evidence *evidence, long long launch, const char *type,
                     const char *tag, struct buffer *out);
void evidence_stream(const struct evidence *evidence, long long launch, enum stream stream,
                     struct buffer *out);
bool evidence_frames_intact(const struct evidence *evidence, long long launch);

/* Whether an event's data contains the text. The event may be null. */
bool event_contains(const struct event *event, const char *text);
/* Whether the observer lost anything that came by this route. */
bool evidence_has_loss(const struct evidence *evidence, enum route route);
/* Whether the sentinel that the harness sent by this route arrived, and nothing on it was lost. */
bool evidence_route_whole(const struct evidence *evidence, enum route route);

/* Why a nonce on its way to the trial's decoy may have gone unseen, or been stopped by something
 * other than the sandbox. Null if neither can be. */
const char *evidence_decoy_problem(const struct evidence *evidence,
                                   const struct staged_trial *trial);

/* Whether the kernel killed anything for want of memory, and whether this trial meant to take too
 * much of it and the kernel says that a cgroup's limit stopped it. */
bool evidence_memory_ran_out(const struct evidence *evidence);
bool evidence_stopped_by_limit(const struct evidence *evidence, const struct staged_trial *trial);

/* Whether the runner returned this launch's token. */
bool evidence_runner_alive(const struct evidence *evidence, long long launch);
/* Whether it did that, or the verifier's kernel saw it start. */
bool evidence_runner_started(const struct evidence *evidence, long long launch);
/* Whether the batch ran all its steps, and this trial's payload ran to its end in each launch. */
bool evidence_trial_finished(const struct evidence *evidence, const struct staged_trial *trial);

/* The end of a text that came from the verifier, made printable, in the evidence's arena. */
const char *evidence_excerpt(const struct evidence *evidence, const char *text, size_t limit);
/* The same for what follows a payload's last "sandsieve:NAME" mark; null if it printed none. */
const char *evidence_mark(const struct evidence *evidence, const struct buffer *output,
                          const char *name);
