/* A view of one batch's stored evidence. Its "events" came from the verifier and are hostile; its
 * "trials", "launches", "sentinel" and "ending" were written by the host. */
#pragma once

#include "common/buffer.h"

#include <jansson.h>

struct idle;

struct evidence {
    const json_t *stored; /* borrowed */
    const json_t *events;
    long long version;       /* of the catalogue, which says what the evidence has to have */
    const struct idle *idle; /* what the profile's launcher does anyway; may be null */
    const json_t *damaged;   /* the first event that lacks a field, or null */
    json_t *by_type;         /* event type -> the other events, in order */
    json_t *frames;          /* for each launch, {"frames", "intact"} */
};

struct evidence evidence_open(const json_t *stored);
void evidence_close(struct evidence *evidence);
#define AUTO_EVIDENCE __attribute__((cleanup(evidence_close)))

/* Borrowed; null reads as empty. */
const json_t *evidence_events(const struct evidence *evidence, const char *type);
/* The first event of this type in a launch. Launches are numbered from 1. */
const json_t *evidence_event(const struct evidence *evidence, const char *type, long long launch);
long long evidence_launches(const struct evidence *evidence);

/* One of the trial's fresh values: "tag", "nonce", "secret" and so on. */
const char *trial_value(const json_t *trial, const char *name);

/* The "watched" or "canary" event on one of the trial's files; null if there is none. */
const json_t *evidence_look(const struct evidence *evidence, const char *type, const json_t *trial,
                            const char *path);

/* These append to `out`. A trial of "-" stands for the runner's own frames. */
bool evidence_frames(const struct evidence *evidence, long long launch, const char *type,
                     const char *trial, struct buffer *out);
void evidence_stream(const struct evidence *evidence, long long launch, const char *stream,
                     struct buffer *out);
bool evidence_frames_intact(const struct evidence *evidence, long long launch);

/* Whether an event's base64 "data" contains the text. */
bool event_contains(const json_t *event, const char *text);
/* Whether the sentinel that the harness sent by this route arrived, and nothing on it was lost. */
bool evidence_route_whole(const struct evidence *evidence, const char *route);

/* Why a nonce on its way to the trial's decoy may have gone unseen, or been stopped by something
 * other than the sandbox. The caller frees it. Null if neither can be. */
char *evidence_decoy_problem(const struct evidence *evidence, const json_t *trial);

/* Whether the kernel killed anything for want of memory, and whether this trial meant to take too
 * much of it and the kernel says that a cgroup's limit stopped it. */
bool evidence_memory_ran_out(const struct evidence *evidence);
bool evidence_stopped_by_limit(const struct evidence *evidence, const json_t *trial);

/* Whether the runner returned this launch's token. */
bool evidence_runner_alive(const struct evidence *evidence, long long launch);
/* Whether it did that, or the verifier's kernel saw it start. */
bool evidence_runner_started(const struct evidence *evidence, long long launch);
/* Whether the batch ran all its steps, and this trial's payload ran to its end in each launch. */
bool evidence_trial_finished(const struct evidence *evidence, const json_t *trial);
