/* The plan: every control and trial of a run, and the batches that they run in. */
#pragma once

#include "common/model/profile.h"
#include "common/model/traffic.h"

struct control;

struct controls {
    const struct control **items;
    size_t count;
};

/* What a trial's profile says that it lacks for the payload. */
struct lack {
    enum need need;
    const char *reason;
    bool tried;
};

/* One payload in one profile. */
struct trial {
    const char *key;
    const struct profile *profile;
    const struct manifest *payload;
    long long repeat;     /* from 1; 0 if it serves a control or a check, and gets no verdict */
    struct proofs proofs; /* the checkers that judge it */
    struct lack *lacks;
    bool idle, check;
    bool without_program; /* the manifest is followed, but its program is not started */
    /* plan_link fills these in. */
    size_t index;
    struct controls controls; /* those that its verdict rests on */
};

struct trials {
    struct trial **items;
    size_t count;
};

/* A trial whose answer is known, or a question about all of a profile's launches. */
struct control {
    const char *id;
    enum control_kind kind;
    enum proof proof;
    const struct profile *profile;
    const struct manifest *payload; /* null for liveness, idle and uplink */
    const struct trial *trial;      /* null for liveness and uplink */
    const char *serves;   /* the baseline of the only profiles that it stands behind, if any */
    const char *injected; /* why the harness causes the effect itself, if it does */
    bool without_program;
};

/* Trials that share a verifier and its launches. */
struct batch {
    const char *id;
    const struct profile *profile;
    struct trials trials;
    bool asks_version;
};

struct batches {
    struct batch **items;
    size_t count;
};

/* The part of a plan that a shard has only a share of. */
struct workload {
    struct profiles selected;
    struct proofs proofs;
    struct trials trials;
    struct controls controls;
    struct batches batches;
};

struct shard {
    long long index, count; /* from 1 */
    struct workload whole;
};

struct plan_options {
    bool controls_only, isolate;
    long long repeat;
    struct texts uplink;         /* its hosts, each as HOST:PORT[=ADDRESS] */
    const struct online *online; /* null unless a scan may download */
};

/* A shipped payload, whether or not the run has it. */
struct listed_payload {
    const char *id;
    enum category category;
};

struct listing {
    struct listed_payload **items;
    size_t count;
};

struct listed_proof {
    const char *id;
    enum proof proof;
};

/* A set-up that a scan found. One that is neither tested nor skipped blocks approval. */
struct found_setup {
    const char *file, *kind; /* the file is named from the project's folder */
    bool tested, skipped;
    const char *profile; /* the id of the one that tests it; else empty */
    const char *reason;  /* a sentence on why it is not tested; else empty */
};

struct found_setups {
    struct found_setup **items;
    size_t count;
};

/* What it takes to scan the same project again. Files are named from its folder. */
struct scan_options {
    struct texts files, skipped, allow_hosts, credentials;
    const char *service, *editor; /* may be null */
    bool keeps_going;
    struct texts needs; /* options that were given, whose values are the user's own */
};

/* What a scan was made by, and of. */
struct scan_source {
    const char *program;     /* a digest of the executable and its data */
    const char *accelerator; /* as it was asked for */
    const char *commit;      /* the one that was checked out; empty if none was */
    const char *project;     /* the name of its folder; may be empty */
    struct texts names;      /* of what is at the top of that */
};

/* When an earlier scan's evidence was taken in place of a new run. */
struct reuse {
    const char *at, *commit;
};

/* The files of a project that a scan's verdicts rest on. */
struct basis {
    long long format;
    long long depth;    /* a folder that lies this deep stands for all that counts in it */
    struct pairs files; /* each with a digest, or with its kind if only its name counts */
};

struct plan {
    long long format;
    const char *suite, *created;
    struct maybe_number catalogue_version; /* unknown in the first */
    struct plan_options options;
    struct listing catalogue, agent_catalogue;
    ARRAY(struct listed_proof *) shipped_proofs;
    struct proofs only_proofs; /* those that --proof named */
    struct profiles profiles;  /* the selected ones, and those that controls run in */
    struct manifests payloads;
    struct found_setups setups;
    const struct scan_options *scan;  /* may be null */
    const struct scan_source *source; /* likewise */
    const struct reuse *reused;       /* null unless all the rest is an earlier run's */
    struct shard *shard;
    struct workload work;
};

/* Of a plan or of a batch's evidence. */
long long catalogue_version_of(struct maybe_number stored);

const char *trial_key(struct arena *arena, const char *profile, const char *payload,
                      long long repeat);
/* Its profile's reason for leaving it out, or null. A control is never left out. */
const char *trial_why_untried(const struct trial *trial);
/* Whether it is in a batch. */
bool trial_is_run(const struct trial *trial);

/* Numbers the trials, and points each at its controls. */
void plan_link(struct arena *arena, struct plan *plan);
/* A baseline that `serves` a profile's id with this suffix has that profile's programs. */
#define TOOLS_SUFFIX "+tools"

/* Whether a kind of control stands behind all of one profile's trials, whatever their proof type.
 */
bool control_is_of_profile(enum control_kind kind);
/* Whether it is a baseline in which the payload runs with no sandbox. */
bool control_is_unconfined_baseline(const struct control *control);
/* Whether the control stands behind a proof type in this profile, which may be null for any. */
bool control_backs_proof(const struct control *control, enum proof proof,
                         const struct profile *profile);
/* The first batch of a profile, which asks for its version; or null. */
const struct batch *plan_first_batch(const struct plan *plan, const struct profile *profile);
/* Whether the run is one share of several. */
bool plan_is_partial(const struct plan *plan);
/* Whether the test VMs of one of its profiles have an uplink or the relay. */
bool plan_has_way_out(const struct plan *plan, const struct profile *profile);
/* Whether its profiles are the set-ups of a project. */
bool plan_is_scan(const struct plan *plan);
/* Whether it reports which files of a scanned project its launches read. */
bool batch_reports_reads(const struct batch *batch);
