/* What a worker does, and what comes of it. */
#pragma once

#include "common/model/evidence.h"
#include "harness/trial/steps.h"
#include "harness/vm/vm.h"

enum job_kind {
    JOB_FACTS,   /* of the hypervisor */
    JOB_BOOT,    /* boots the machine, and runs the steps */
    JOB_RESTORE, /* restores it, and runs the steps */
    JOB_SHELL,   /* the same, and then relays a terminal */
};

/* How the machine is saved once all steps have finished. */
enum saving {
    SAVE_NOTHING,
    SAVE_FOR_CACHE,    /* with a fresh observer, and compressed */
    SAVE_FOR_RUN,      /* with a fresh observer */
    SAVE_FOR_BRANCHES, /* with the observer as it is, in the middle of its conversation */
};

/* As the observer sent them. They are stored as they came. */
struct raw_events {
    const struct verbatim **items;
    size_t count;
};

struct console {
    struct buffer bytes;
};

struct job_result {
    ARRAY(struct step_log *) steps;
    struct raw_events events;
    struct buffer console;
    struct batch_ending ending;
    struct texts false_starts; /* why each earlier verifier was given up */
    ARRAY(struct console *) false_start_consoles;
    struct hypervisor_facts *facts; /* for JOB_FACTS */
    struct all_traffic traffic;     /* the coordinator adds that */
    bool is_saved;
    bool is_interim; /* `console` has more of a shell, or a line of progress, and nothing else is
                        set */
};

struct job {
    enum job_kind kind;
    struct machine machine;
    struct job_steps steps;
    enum saving saving;
    const char *saves_to;           /* a draft in the image store */
    const struct job_result *trunk; /* of the job that saved the machine for branches; or null */
    long long boot_limit_s;
    bool once; /* a false start is the result */
};

/* job_format.c. A job and its result each pass between processes as one line of JSON. */
extern const struct format job_format, job_result_format;

/* Sent ahead of the result, where JSON allows it, by a step that rests. */
#define JOB_RESTS " "

/* False if the coordinator has gone. */
bool job_send_interim(int coordinator, struct buffer bytes);

struct peers {
    int coordinator, dialer; /* sockets; the second is -1 in a run without an uplink */
};

struct job_result *job_run(struct arena *arena, struct hypervisor *hypervisor,
                           const struct job *job, struct peers peers);
/* The result of a job that could not even start. */
struct job_result *job_not_run(struct arena *arena, enum ending how, const char *detail);

/* What its events and steps say, with nothing of what the host set out to do. */
const struct evidence *job_result_evidence(struct arena *arena, const struct job_result *result);
/* Whether a job's verifier was lost so early that another may take its place. */
bool job_is_false_start(const struct job *job, const struct evidence *outcome);
