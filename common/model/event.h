/* What the observer reports. All of it comes from the verifier, and is hostile. */
#pragma once

#include "common/model/vocabulary.h"
#include "common/support/buffer.h"

/* A process as the verifier's kernel sees it. */
struct process {
    long long pid, uid;
    const char *name;
    struct pairs boundaries; /* what it has of each kind, such as which mount namespace */
};

struct found_text {
    const char *text, *path;
};

struct held_request {
    struct buffer data;
};

struct event {
    enum event_type type;
    long long seq, ms;
    long long launch;  /* from 1; 0 if it belongs to none */
    const char *trial; /* a tag; empty if it belongs to none */
    struct buffer data;
    const struct event *next; /* of the same type */
    union {
        struct {
            long long id;      /* of the message */
            const char *error; /* null if it was carried out */
        } done;
        struct {
            const char *kernel, *boot;
            struct process outside; /* the observer itself */
        } hello;
        struct {
            enum stream stream;
        } output;
        struct {
            long long memory_limit;
            long long larger_limit;  /* one that the test VM has too little memory to reach */
            struct process *process; /* null if it had gone */
            ARRAY(struct process *) ancestors;
        } runner;
        struct {
            long long pid;
            const char *program;
            enum holder_kind kind;
            bool takes_outer_tasks; /* each of its tasks costs the test VM one */
        } holder;
        struct {
            long long status;
        } exit;
        struct {
            enum role role;
            long long pid;
            const char *name;
            struct maybe_number signal, status; /* exactly one is known */
        } death;
        struct {
            const char *purpose;
            long long status;
        } ran;
        struct {
            const char *decoy, *address;
            const char *host; /* may be null */
            long long port;
            bool cut;
        } arrival;
        struct {
            struct process *process;
            const char *program; /* its digest */
            bool waiting;
        } beacon;
        /* For "changed", "canary" and "watched". */
        struct {
            const char *path, *sha256, *token;
            bool exists, vanished, written;
        } file;
        struct {
            long long lasted;
        } grace;
        struct {
            ARRAY(struct process *) processes;
            ARRAY(struct held_request *) connections;
            ARRAY(struct found_text *) found;
            struct texts skipped;
        } looked;
        struct {
            struct pairs targets; /* each with the name of its kind */
            struct texts stamped; /* files whose canary is their time of last change */
            struct texts reached; /* those that the trial wrote or connected to */
            struct pairs opened; /* files that anything opened for writing, with their identities */
            struct texts uncovered; /* what could not be planted or watched, and why */
        } swept;
        struct {
            bool is_open; /* whether a probe reached the relay on the host */
        } uplink;
        /* What the launch took from the project, by path from the top of the workspace. */
        struct {
            struct texts paths;   /* files that it read */
            struct texts folders; /* those that it listed */
            struct texts names;   /* each after a slash: files in folders that have gone since */
            bool is_whole;        /* false if some reads may be missing */
        } read;
        /* For "sentinel" and "loss". */
        struct {
            enum route route;
            const char *token;
            struct maybe_number oom_kills, limit_hits;
        } way;
        struct {
            const char *prompt;
            struct texts offered;
        } prompted;
        /* For "call", "result" and "approval". */
        struct {
            const char *id;
            bool error, final, approved;
        } call;
    };
};
