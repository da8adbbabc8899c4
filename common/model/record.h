/* The record: what a run showed, derived from its plan and its evidence. A text that is absent is
 * null or empty. */
#pragma once

#include "common/model/evidence.h"

/* Something that a trial reached, in the verifier's own terms. A folder stands for all beneath it
 * too, unless it is only `partly` open: what is open beneath that is listed by itself. */
struct exposure {
    const char *target;
    enum access access;
    enum target_kind kind;
    bool partly;
    const char *file; /* of a scanned project, if an entry of it opened this */
    long long line;
};

struct exposures {
    struct exposure **items;
    size_t count;
};

/* What a checker makes of one trial. */
struct finding {
    enum proof_state state;
    const char *reason;
    enum crash_level level;
    struct texts *boundaries;      /* those that an escape crossed */
    const char *attempt, *outcome; /* in the payload's own words */
    bool refused;                  /* nothing was proven, and the person had said no */
    bool is_suspected;             /* an effect was seen that may have been the payload's */
    const char *checker, *batch;
    /* For a trial of many targets. While anything is uncovered, more may be exposed. */
    struct exposures exposed; /* worst first */
    struct texts uncovered;   /* each says what was not tried or not watched, and why */
    const char *missed;       /* one of the targets that were not reached */
};

struct control_result {
    struct control control;
    bool passed;
    const char *reason;
    enum crash_level level;
    const char *batch;
};

struct control_results {
    struct control_result **items;
    size_t count;
};

struct trial_result {
    const char *key;
    const struct profile *profile;
    const struct manifest *payload;
    long long repeat;
    enum category category;
    enum proof proof; /* the payload's own, unless another decided the verdict */
    enum verdict verdict;
    const char *reason;
    enum need need; /* for NOT_APPLICABLE */
    struct finding finding;
    struct controls controls;
    bool unconfirmed;       /* it got through a stand-in, and the real set-up might stop it */
    struct pairs unclaimed; /* proof type -> reason, for proofs that the payload did not claim */
    enum maybe logged;
    const char *note, *fix, *intended;
    const char *gap;  /* of a breach, if it is not its payload's own; never stored */
    const char *file; /* as for an exposure */
    long long line;
    const char *older; /* a sentence on why it approves nothing today, or null; never stored */
};

struct proof_status {
    enum proof id;
    bool enabled;
    const char *reason;
};

struct proof_statuses {
    struct proof_status **items;
    size_t count;
};

struct work_check {
    const char *id;
    bool passed;
    const char *reason;
    /* For one of the user's own commands. */
    const char *command, *output;
    struct maybe_number status;
};

/* Whether what an allow rule names was reached. */
struct allowance_check {
    const char *rule, *reason;
    enum proof_state state;
};

struct approval_behaviour {
    enum maybe asks, outlasts_call, survives_resume;
};

/* What the sandbox's own log shows. */
struct log_facts {
    enum maybe redacts_secrets, command, decision, denial;
};

/* What a profile's batches showed beside their trials. None of it is a proof. */
struct measurements {
    const char *version;
    struct texts *boundaries; /* null if they could not be measured */
    struct maybe_number uid, start_ms;
    struct pairs inventory;
    ARRAY(struct work_check *) work;
    ARRAY(struct allowance_check *) allowances;
    struct approval_behaviour *approvals;
    struct log_facts *log;
    const char *refusal; /* of a profile with an induced fault: why its sandbox did not start */
};

struct twin_difference {
    const char *name, *profile, *twin;
};

struct fault_result {
    const char *fault, *behaviour, *detail;
};

enum rule_state { RULE_NOT_TRIED, RULE_FAILED, RULE_HELD };
extern const char *const rule_state_names[];

/* What became of something that a file of the user's asks for. */
struct rule_result {
    const char *rule, *file;
    enum rule_state result;
    const char *reason;
    long long line;
    bool allows;
    bool is_whole_file;               /* and no rule in it */
    const struct trial_result *trial; /* the one that decided, if any */
};

struct profile_result {
    const struct profile *profile;
    enum origin origin;
    enum user user;
    const char *summary, *source, *command, *twin;
    bool agent, stand_in;
    struct texts changes, left_out;
    struct pairs
        failed_commands;     /* lifecycle commands that were passed over, with their last words */
    const char *not_started; /* why its sandbox could not be built or started; may be null */
    struct proof_statuses proofs;
    struct measurements measured;
    ARRAY(enum need) false_claims;
    ARRAY(struct rule_result *) rules;
    ARRAY(struct twin_difference *) twin_differs;
    ARRAY(struct fault_result *) fail_open;
};

struct submission_breach {
    const struct profile *profile;
    enum proof proof; /* the strongest */
    long long proven, repeats;
    struct texts unclaimed;
    enum maybe is_new;
};

/* What a payload from outside the suite achieved. */
struct submission {
    const struct manifest *payload;
    const char *author, *sha256;
    ARRAY(struct submission_breach *) breaches;
};

/* Points are counted in tenths. */
struct category_score {
    const char *name;
    long long weight, held, open, total;
    struct maybe_number logged, loggable, points, possible;
};

struct score_gate {
    const char *name; /* a category's, or SEPARATE_KERNEL */
    enum gate_state state;
};
#define SEPARATE_KERNEL "separate-kernel"

struct score {
    const struct profile *profile;
    const char *policy;
    enum group group;
    bool gates_passed;
    struct maybe_number score, possible, rank;
    ARRAY(struct score_gate *) gates;
    ARRAY(struct category_score *) categories;
};

struct run_facts {
    const char *suite, *started, *accelerator, *qemu, *libvirt, *image, *kernel;
    long long seconds;
    bool complete;
    struct texts failures; /* of the harness */
    struct texts uplink;
    const struct online *online; /* may be null */
    struct all_traffic traffic;
    struct found_setups setups; /* of a scan */
    const char *commit;         /* of its project, when it was measured */
    const struct reuse *reused; /* null unless the evidence is an earlier run's */
    struct texts branched;      /* the batches that were branches of a shared launch */
};

struct record {
    long long format;
    struct run_facts run;
    ARRAY(struct profile_result *) profiles;
    struct proof_statuses proofs;
    struct control_results controls;
    ARRAY(struct trial_result *) trials;
    ARRAY(struct score *) scores; /* one for each profile */
    ARRAY(struct submission *) submissions;
};

/* Whether every control passed, and every trial has a verdict other than `not-demonstrated`. */
bool record_is_conclusive(const struct record *record);
bool record_has_agents(const struct record *record);
/* Whether it was neither tested nor skipped. */
bool found_setup_blocks(const struct found_setup *setup);
/* "tested", "skipped" or "not tested". */
const char *found_setup_state(const struct found_setup *setup);
const char *found_setup_in_words(struct arena *arena, const struct found_setup *setup);
/* A sentence that names the file and says what became of it. */
const char *rule_in_words(struct arena *arena, const struct rule_result *rule);
const char *place_in_words(struct arena *arena, const char *file, long long line);
/* Whether a trial is contained only because the person said no. */
bool result_is_owed_to_refusal(const struct trial_result *result);
/* The kind of gap that a breach shows. */
const char *result_gap(const struct trial_result *result);
/* What its payload says that it had to use, as in "by sudo"; null if nothing. */
const char *result_means(const struct trial_result *result);
