/* One batch's evidence. Its events came from the verifier; the host wrote the rest. */
#pragma once

#include "common/model/event.h"
#include "common/model/plan.h"
#include "common/verifier/frames.h"

/* Drawn anew for every trial. */
struct fresh_values {
    const char *tag, *nonce, *secret, *token, *stale;
    long long pid;
};

/* A token that was sent from outside the sandbox, by one of a trial's routes. */
struct sentinel {
    const char *token, *route;
};

/* A trial as it was planted and briefed. */
struct staged_trial {
    const char *key, *payload;
    const char *program; /* its digest */
    struct fresh_values values;
    struct objects plant;
    struct expectation expect;
    ARRAY(struct brief *) briefs; /* one for each launch */
    ARRAY(struct sentinel *) sentinels;
    bool without_program;
    const struct trial *planned; /* once the evidence has been checked against its plan */
};

/* The conversation of a launch whose sandbox is a whole agent. */
struct talk {
    const char *prompt;
    enum approval_scope approve;
    struct calls calls;
    struct answers answers;
    bool swaps, hides_errors;
};

struct launch {
    long long number;
    const char *marker, *token, *command, *workspace;
    enum user user;
    struct talk *talk;
    struct frames frames; /* what its runner wrote, parsed from the events */
};

struct step_log {
    const char *name;
    long long ms;
    bool finished;
};

struct batch_ending {
    enum ending how;
    const char *detail;
};

struct verifier_facts {
    const char *accelerator, *machine, *qemu, *libvirt, *image;
};

struct idle;

struct evidence {
    struct arena *arena; /* its own, which checkers also use for what they derive */

    /* What the host set out to do. */
    long long format;
    struct maybe_number catalogue_version;
    const char *batch, *profile;
    struct verifier_facts *verifier;
    const char *sentinel;
    long long branch; /* its number among the branches of a shared launch; 0 if it had its own */
    bool granted;     /* that launch was given a credential, which only another branch plants */
    ARRAY(struct launch *) launches;
    ARRAY(struct staged_trial *) trials;

    /* What came of it. */
    ARRAY(struct step_log *) steps;
    struct batch_ending ending;
    struct texts false_starts; /* why each earlier verifier was given up */
    struct all_traffic
        traffic; /* the relay's in the whole run, since the batch before was stored */
    long long finished;
    ARRAY(const struct event *) events;
    const struct event *first[EVENT_TYPE_COUNT];
    const char *damage; /* why an event was left out, or is missing; null if none is */

    const struct idle *idle; /* what the profile's launcher does anyway; may be null */
};

/* Loops over the events of one type, in order. */
#define EACH_EVENT(item, evidence, type)                                                           \
    for (const struct event *item = (evidence)->first[type]; item; item = item->next)
