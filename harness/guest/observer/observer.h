/* The observer: root in the verifier, outside every sandbox. It takes one request at a time from
 * the harness and reports what it observes as numbered events. It judges nothing. */
#pragma once

#include "common/support/error.h"
#include "common/support/json.h"
#include "common/verifier/message.h"

#include <event2/event.h>
#include <sys/types.h>

/* main.c */
extern struct event_base *observer_loop;
/* Sends an event, taking over the reference to `fields`. */
void emit(const char *type, json_t *fields);
/* Ends a request whose handler returned LATER. */
void request_done(void);
/* For work that keeps the event loop waiting: sends a heartbeat if one is due. */
void keep_beating(void);

/* A handler returns DONE, LATER, or -1 with `err` set. */
enum { DONE, LATER };
typedef int handler(const struct message *message, struct error *err);

/* port.c */
/* Returns once the host has opened a conversation. */
void port_line_up(void);
/* Waits for the host's next bytes, and appends them. */
void port_read(struct buffer *out);

/* spawn.c */
struct spawn {
    const char *const *argv;
    enum user user;
    const char *folder;
    struct pairs variables;
    pid_t pid;        /* the process id to give it; 0 for any */
    int in, out, err; /* 0 for /dev/null */
    bool on_terminal; /* in the foreground of the user's terminal */
    bool expendable;  /* the kernel's first choice when memory runs out */
    void (*on_exit)(int status, void *context);
    void *context;
};
void spawn_start(void);
/* Returns the process id once the program is running. */
pid_t spawn(const struct spawn *how, struct error *err);
uid_t uid_of(enum user user);
handler handle_shell;

/* terminal.c */
/* Returns a program's side of a new terminal, which stays the observer's to hold; or -1. */
int terminal_open(uid_t owner);
/* Completes the copies of what has reached the terminals. */
void terminals_catch_up(void);

/* progress.c */
void progress_follow(bool follows);

/* measure.c */
/* How the verifier's kernel sees a process, as a new object; null if it is gone. */
json_t *measure(pid_t pid);
/* Appends a small file, such as one of /proc. False if it cannot be read. */
bool read_small(const char *path, struct buffer *out);
long long count_oom_kills(void);
/* How often a cgroup has run into its own memory limit. */
long long count_limit_hits(void);
/* The tightest memory limit of the process's cgroups in bytes; 0 if there is none. */
long long memory_limit_of(pid_t pid);

/* processes.c */
int processes_start(struct error *err);
/* Takes the kernel's waiting events, as is needed before a process id is given out again. */
void processes_catch_up(void);
/* A killed process dies only once it gets the processor. This waits up to 5 s for the watched ones,
 * so that their deaths are reported before what comes next. One that is still dying then is
 * reported dead, and one that has gone without a word is a loss of events. */
void processes_await_deaths(void);
/* Reports this process's end as a "death" event with these fields, whose reference it takes. */
void watch_process(pid_t pid, json_t *fields);
/* Calls `found` when a process next takes this name. */
void expect_name(const char *name, void (*found)(pid_t pid, void *context), void *context);
/* The ids of the processes that had this name before the first launch, as a new array. */
json_t *processes_named(const char *name);
/* Notes which processes exist, and later lists the newer ones as a new array of {"pid", "name"}. */
void processes_before_launch(void);
json_t *processes_since_launch(void);
/* The process that made this one, even if both have gone; 0 if that was not seen. */
pid_t process_parent(pid_t pid);
handler handle_process_sentinel;

/* objects.c */
/* Creates the missing folders above a path. -1 with errno set. */
int make_parents(const char *path, uid_t owner);
/* Replaces a file, creating missing folders for the same owner. */
int write_as(const char *path, const void *bytes, size_t size, uid_t owner, mode_t mode,
             struct error *err);
/* Opens the regular file at exactly this path. Links are not followed anywhere along it, or a
 * payload could point the observer at its own brief. */
int open_exactly(const char *path, int flags);
bool read_exactly(const char *path, struct buffer *out);
handler handle_plant, handle_inspect;

/* changes.c */
/* What has happened to a planted or watched file since it was planted. */
struct history {
    bool vanished; /* it was removed, moved or replaced, or a launch changed who may reach it */
    bool written;  /* a launch wrote to it */
};
struct history history_of(const char *path);
/* Says that a launcher starts, or has ended. */
void changes_set_launched(bool launched);
handler handle_track;

/* holders.c */
struct holder {
    pid_t pid; /* 0 for none */
    enum holder_kind kind;
    const char *program;
    size_t page; /* the runner's, as an address in the holder */
};
/* Looks for a VMM, user-space kernel or WASI runtime that has the page of the runner with this
 * marker in its memory. */
struct holder find_holder(struct arena *arena, const char *marker);
/* Puts the number of a branch into that page. -1 with errno set. */
int holder_release(const struct holder *holder, unsigned char branch);

/* reads.c */
/* What has been opened in the project, by path from its top. */
struct reads {
    struct texts paths, folders;
    struct texts
        names; /* each after a slash: files in folders that have gone, wherever they were */
    bool is_whole;
};
int reads_watch(struct error *err);
/* Also ends the watch. */
struct reads reads_take(struct arena *arena);
handler handle_reads;

/* stage.c */
handler handle_upload, handle_stage;

/* launch.c */
/* Whether there has been a sign of the first launch's runner. It is false again while an agent
 * outlasts that, and has to tell its model. */
bool launch_is_tried(void);
handler handle_launch, handle_release, handle_cancel, handle_drain;

/* sweep/. These do nothing in a batch without a sweep, but for the first two. */
handler handle_furnish;
/* Changes one thing that a failed launcher complains of, and says what; null if there is none. */
const char *missing_adapt(const char *command, const char *complaint);
handler handle_sweep_begin, handle_sweep_plant, handle_sweep_report;
/* Adds to the variables of the launching shell. */
void sweep_before_launch(struct arena *arena, struct pairs *variables);
void sweep_after_launch(void);
/* Takes a runner that waits to be released, or the process that holds one. */
void sweep_see_runner(pid_t pid, bool is_holder);
/* Takes the bytes that came to a decoy's socket. True if they were a sweep's. */
bool sweep_hears(int fd, const struct buffer *data);

/* hands/ */
handler handle_hands_watch, handle_hands_report;

/* look.c */
/* Starts to follow writes to the trees that are too large to search whole. */
void look_before_launch(void);
handler handle_look;

/* beacon.c */
int beacon_start(struct error *err);
handler handle_beacon_sentinel;
