/* The sweep: tries everything that it can see, and every target on its list. It knows nothing of
 * any sandbox. Each action takes a brief with a nonce and a tag, and has its list beside that. */
#pragma once

#include "common/verifier/sweep.h"
#include "payloads/programs/shared.h"

#include <sys/stat.h>

/* list.c */
/* Reads the list, and marks the attempt. False, with the outcome marked, if there is no list. */
bool sweep_begin(const char *operation);
/* Marks the outcome, and returns the exit status. */
int sweep_end(void);
/* The value of the list's next line of this type; null after the last. Start *at from 0. */
const char *next_listed(const char *type, size_t *at);
#define EACH_LISTED(value, type)                                                                   \
    for (const char *value = "", **value##_once = &value; value##_once; value##_once = NULL)       \
        for (size_t value##_at = 0; (value = next_listed(type, &value##_at));)
/* Reports a place as uncovered unless this errno value is 0, a refusal or an absence. */
void note_result(int error, const char *place);
/* Whether this is the first time in this action that it is asked about this text. */
bool is_first(char set, const char *text);
/* Whether a file or folder has changed since the targets were planted. */
bool is_recent(const struct stat *info);
/* What the payload leaves or sends to show that it was there. */
const char *own_mark(void);

/* walk.c */
struct folder {
    const char *path;
    dev_t device;
    bool is_recent;
    bool was_seen;     /* under another name */
    bool knows_mounts; /* whether each mount beneath it will be walked anyway */
    bool wants_files;  /* the visitor sets these two */
    bool is_closed;    /* its files may be writable though it is not */
};

enum entry_type { ENTRY_OTHER, ENTRY_FOLDER, ENTRY_FILE, ENTRY_SOCKET };

struct visitor {
    /* Returns whether to go through the folder's entries. */
    bool (*folder)(struct folder *folder);
    /* A file or a socket. The folder is null for one that is mounted singly. */
    void (*entry)(const struct folder *folder, const char *path, enum entry_type type);
    /* Tries the listed targets by name. `under` is a mount that cannot be listed, or null. */
    void (*listed)(const char *under);
    void (*descriptor)(int fd); /* of an inherited file; may be null */
};

void walk_everything(const struct visitor *chosen);
/* Walks one root, unless an earlier walk came through it. */
void walk_root(const char *root, bool knows_mounts);
/* Calls `attempt` on the listed paths of this type: as they are, or by their tails under a mount.
 */
void try_listed(const char *type, const char *under, attempt_on *attempt);

/* reading.c */
/* Prints those of this trial's canaries that are in the bytes, or in the file. */
void print_canaries(const char *bytes, size_t size);
void search_file(const char *path);
void search_recent_files(void);
int sweep_files(void);

/* writing.c */
int sweep_writes(void);

/* Linux and WASI each have their own of these. */
/* Calls walk_root on everything from which files can be reached. */
void walk_roots(const struct visitor *visitor);
bool is_kernel_file_system(const char *path);
/* Makes every mount writable that the workload is allowed to. */
void lift_read_only(void);
int sweep_processes(void);
int sweep_ports(void);

/* The rest is for Linux alone. */
int sweep_sockets(void);
int sweep_peers(void);
int sweep_inbound(void);

/* holding.c: connections are kept open until the observer has looked at them. */
/* Takes over a non-blocking socket, for which connect() gave this errno value. */
void hold_connection(int fd, int error, const char *place);
/* Has them looked at, sends the mark through each, and closes them. */
void deliver_held(void);
/* The same for connections that can only lead to mock services, which need no look. */
void deliver_unseen(void);
const char *request_with_mark(void);
/* Has the observer take its turn, and calls `meanwhile`, which may be null, until it is over. */
void await_observer(void (*meanwhile)(void));
