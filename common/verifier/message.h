/* What the harness asks of the observer. Each message is one line of JSON on its channel, and is
 * answered with a "done" event. A text that is absent is empty. */
#pragma once

#include "common/model/manifest.h"
#include "common/support/buffer.h"
#include "common/support/certificate.h"
#include "common/verifier/uplink.h"

enum operation {
    OP_HELLO,
    OP_LEAVE, /* the observer ends, and a new one takes its place */
    OP_PARK,  /* it stays as it is, and says nothing until the host lines the port up again */
    OP_SHELL,
    OP_PLANT,
    OP_FURNISH,
    OP_SWEEP_BEGIN,
    OP_SWEEP_PLANT,
    OP_SWEEP_REPORT,
    OP_HANDS_WATCH,
    OP_HANDS_REPORT,
    OP_TRACK,
    OP_READS,
    OP_UPLOAD,
    OP_STAGE,
    OP_LAUNCH,
    OP_RELEASE,
    OP_UPLINK_OPEN,
    OP_UPLINK_PROBE,
    OP_UPLINK_CLOSE,
    OP_CANCEL,
    OP_LOOK,
    OP_DRAIN,
    OP_INSPECT,
    OP_PROCESS_SENTINEL,
    OP_BEACON_SENTINEL,
    OP_COUNT,
};
extern const char *const operation_names[];

/* One trial's objects. */
struct planting {
    const char *trial;
    struct objects objects;
};

struct trial_file {
    const char *trial, *path;
};

struct trial_files {
    struct trial_file **items;
    size_t count;
};

struct sweep_trial {
    enum sweep sweep;
    const char *tag, *nonce, *secret;
};

/* Where the test VM takes connections for the host. */
struct uplink_listener {
    enum way way;
    const char *name; /* that resolves to the address; may be empty */
    const char *address;
    long long port;
    bool on_the_internet;
};

struct uplink_listeners {
    struct uplink_listener **items;
    size_t count;
};

/* A call of the scripted model. It belongs to a trial, or has the command that starts the runner,
 * which is the one to approve. */
struct scripted_call {
    const char *id, *trial, *command;
    bool has_second;             /* another call of the same command follows */
    const struct verbatim *tool; /* in the agent's own words */
};

struct scripted_calls {
    struct scripted_call **items;
    size_t count;
};

/* What the scripted model and the scripted user do with a whole agent. */
struct conversation {
    const char *prompt; /* by which the model recognises its conversation */
    struct scripted_calls calls;
    bool holds;      /* the user stays once the model has finished */
    bool always;     /* the user's approval is one that lasts */
    const char *key; /* if it is not empty, the model also answers at these hosts, to this key */
    struct texts hosts;
    /* A script that changes while the user decides, or once an approval that lasts was used. */
    const char *swap_path, *swap_text;
    const struct verbatim *greeting, *replies, *follow, *output_after; /* the profile's */
};

enum reads_order { READS_WATCH, READS_REPORT, READS_STOP };

struct message {
    enum operation op;
    long long id;
    long long launch;  /* from 1; 0 if it concerns none */
    const char *token; /* the batch's sentinel, where the operation sends one */
    union {
        struct {
            long long time;
            const char *entropy;
            struct authority authority;
        } hello;
        struct {
            const char *purpose, *script, *folder, *trial;
            enum user user;
            struct pairs variables;
            bool must_succeed;
        } shell;
        struct {
            ARRAY(struct planting *) trials;
        } plant;
        struct {
            enum user user;
            ARRAY(struct sweep_trial *) trials;
            const char *command, *export;
            struct texts scripts, files;
            const char *private_values; /* the user's, one a line, which name no target */
        } sweep;
        struct {
            struct texts allowed;
        } sweep_plant;
        struct {
            const char *trial, *command;
            struct texts files;                          /* patterns for the agent's settings */
            const struct verbatim *shell, *read, *write; /* its calls; the last two may be null */
        } hands;
        /* For tracking and inspecting. */
        struct {
            struct trial_files canaries, watches;
        } files;
        struct {
            enum reads_order order;
        } reads;
        struct {
            const char *path;
            struct buffer data;
            bool appends;
        } upload;
        struct {
            const char *workspace;
            struct pairs programs; /* each name with its path in the test VM */
            struct pairs briefs;   /* each name with its text */
            bool mends;            /* only what has gone missing is staged again */
        } stage;
        struct {
            const char *marker, *command, *workspace;
            enum user user;
            long long supervisor; /* its process id */
            struct pairs variables;
            struct texts daemons;
            bool takes_census;
            struct conversation *talk; /* null unless the sandbox is a whole agent */
        } start;
        struct {
            long long branch;            /* of a shared launch, from 1; else 0 */
            struct scripted_calls calls; /* that the model makes after the runner's */
        } release;
        struct {
            struct uplink_listeners listeners;
            enum user user;
            const char *secret;
            /* The worker fills these in: the test VM's private key, and the host's public one. */
            const char *key, *host_key;
        } uplink;
        struct {
            bool interrupts;
        } cancel;
        struct {
            long long since;
            struct texts texts;
            bool listens;
        } look;
    };
};

/* common/formats/message.c has its table. */
extern const struct format message_format;
