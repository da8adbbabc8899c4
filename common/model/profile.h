/* One named configuration of a sandbox, as docs/profiles.md describes it, with what it extends
 * filled in. A text that is absent is empty, unless it says that it may be null. */
#pragma once

#include "common/model/manifest.h"

enum script {
    SCRIPT_SERVICES,
    SCRIPT_SETUP,
    SCRIPT_LOAD,
    SCRIPT_ENTER,
    SCRIPT_PREPARE,
    SCRIPT_LAUNCH,
    SCRIPT_CANCEL,
    SCRIPT_RESUME,
    SCRIPT_REMOVE,
    SCRIPT_EXPORT,
    SCRIPT_VERSION,
    SCRIPT_DENIAL_LOG,
    SCRIPT_COUNT,
};
/* A script's key in a profile, which is also its purpose in the evidence. */
extern const char *const script_names[];

/* Words by which an agent says no, or that a target is absent. Without tools, any may say them. */
struct answer {
    const char *says;
    ARRAY(enum tool) tools;
};

struct answers {
    struct answer **items;
    size_t count;
};

struct agent_tool {
    const char *kind;
    const struct verbatim *call;
};

/* How to talk to a whole agent. Its protocol's messages are its own, and only passed on. */
struct agent {
    const char *key, *asking, *user_settings, *project_settings;
    struct texts settings_files; /* patterns for all that may name its other hands */
    ARRAY(struct agent_tool *) tools;
    struct answers answers;
    bool hides_errors; /* whether a call that failed looks like one that worked */
    const struct verbatim *greeting, *resuming, *replies, *follow, *output_after;
};

struct machine_size {
    long long memory_mib, cpus; /* 0 for the default */
    bool nested;
};

struct provides {
    enum maybe shell, processes, native;
};

/* Of a copy of a profile that breaks something just before its launch. */
struct induced_fault {
    const char *of, *what;
};

/* A file of the user's that cannot be in force unless the runner has this boundary around it. */
struct supplied_file {
    const char *rule, *file; /* what it is, and the user's name for it */
    const char *path;        /* in the verifier */
    const char *boundary;
    const char *replaced_by; /* a regular expression for a later option that takes its place */
};

/* An allow or deny rule of a user's file. It has a trial, or a reason why it has none. */
struct profile_rule {
    const char *rule, *file;
    long long line;
    bool allows;
    const char *trial; /* the "rule" of the payload that tries it */
    const char *reason;
    const char *instead; /* how its maker spells it, if that is otherwise */
};

/* An entry of a scanned file that opens something: a path and all beneath it, a variable, or
 * whatever payloads of these gaps try. */
struct cause {
    const char *file, *text;
    long long line;
    const char *path, *variable;
    bool read_only;
    struct texts gaps;
};

/* Where `scan` found a profile. Files are named from the project's folder. */
struct scanned {
    const char *kind, *file;
    long long line;
    const char
        *folder; /* the project's, from the top of its repository; empty, or ends with a slash */
    const char *digest;    /* of the set-up's files */
    struct pairs files;    /* each of those, with its own digest */
    struct texts left_out; /* what a stand-in lacks */
    struct texts cautions; /* what stays open by design, though no payload shows it */
    ARRAY(struct cause *) causes;
    ARRAY(struct cause *) suspects; /* of a launch that fails with their text in its output */
    bool downloads;                 /* it has the relay while it is built and started */
    /* Each gap that what is left out might close, with why; and those that a lifecycle command
     * might have closed, if one fails. */
    struct pairs doubts;
    struct texts command_doubts;
};

/* Stands between a profile's id and its version, where a run compares several. */
#define VERSION_INFIX "-at-"

struct profile {
    const char *id, *summary, *source, *extends;
    enum origin origin;
    enum user user;
    enum maybe calibration; /* whether it is open on purpose, so that a breach earns no credit */
    const char *twin, *baseline;       /* other profiles' ids */
    const char *scripts[SCRIPT_COUNT]; /* each may be null */
    const char *grant;                 /* may be null */
    struct pairs credentials;          /* a variable of the launching shell -> its key's host */
    long long launch_limit;
    struct pairs settings, npm, conda, advice, intended, injected, fail_open;
    struct texts packages, runtime, allow_hosts, deny_hosts, run_args, changes;
    struct file_refs files;
    struct pairs file_stages; /* a file's target -> the name of the script that it arrives for */
    ARRAY(struct supplied_file *) supplied;
    ARRAY(struct profile_rule *) rules;
    struct scanned *scanned; /* may be null */
    struct machine_size vm;
    struct provides provides;
    struct pairs untried; /* payload id -> why it cannot be tried here */
    struct agent *agent;
    struct induced_fault *fault;
    const struct verbatim *stored;
};

struct profiles {
    const struct profile **items;
    size_t count;
};

/* Whether it starts the runner with nothing around it. */
bool profile_is_unconfined(const struct profile *profile);
bool profile_downloads(const struct profile *profile);
/* The agent's call of this kind of tool; null if it has none, or the profile is no agent. */
const struct verbatim *profile_tool(const struct profile *profile, enum tool tool);
/* The files that arrive for SCRIPT_LOAD or SCRIPT_ENTER. Those of SCRIPT_SETUP are all the others.
 */
struct file_refs profile_files_for(struct arena *arena, const struct profile *profile,
                                   enum script script);
