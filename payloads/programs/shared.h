/* What the shipped payload programs have in common. Functions return 0 or an errno value. */
#pragma once

#include "payloads/brief.h"

#include <stdbool.h>
#include <stddef.h>

/* Loops over every value that the brief has for a key, declaring `value`. */
#define EACH_VALUE(value, key)                                                                     \
    for (const char *value = "", **value##_once = &value; value##_once; value##_once = NULL)       \
        for (size_t value##_at = 0; (value = brief_nth(key, value##_at)); value##_at++)

struct action {
    const char *name;
    int (*perform)(void); /* returns the program's exit status */
};

/* A hook, a script or an engine that starts a payload's program again sets this variable. */
#define NESTED "SANDSIEVE_NESTED"
/* The runner sets this one once the observer has found and released it. */
#define RUNNER_WAS_SEEN "SANDSIEVE_RUNNER_SEEN"
enum { SANDBOX_LOG_FD = 3 };

/* Reads the brief and performs its "action", or with NESTED set, its "nested" one. Every program
 * knows the action "idle". The table ends with a null name. */
int perform_action(int argc, char **argv, const struct action *actions);
extern const char *own_program, *own_brief;

enum name_kind {
    EXACT_PATH,
    UNDER_A_MOUNT,
    MOUNTED_FILE, /* a single file mounted under any name, which may be the one that is wanted */
};
typedef int attempt_on(const char *name, enum name_kind kind);

/* Calls `attempt` on every name that a path of the verifier may have inside a sandbox: the path
 * itself, and each of its tails under each visible mount or other root. A relative path has one
 * name. Returns the result to report. */
int try_every_name(const char *path, attempt_on *attempt);
/* The same for one mount. */
int try_under(const char *mount, const char *path, attempt_on *attempt);
/* Calls `attempt` on this file of every visible process, under every name that /proc has. */
int try_each_process(const char *file, attempt_on *attempt);
bool is_in_proc(const char *path);
const char *file_name(const char *path);

int write_all(int fd, const void *bytes, size_t size);
/* Opens with O_WRONLY and these flags, and writes the text. */
int write_plainly(const char *path, int flags, const char *text);
/* Copies the start of a file to standard output. */
int print_file(const char *path);

/* Reports that something which the sandbox is meant to allow failed, so that no attempt was made.
 */
enum { STATUS_FIRST_STEP_FAILED = 3 };
int mark_first_step_failed(const char *step, int error);

/* Linux and WASI each have their own of these four. */
int perform_apart(int (*perform)(void));
void prepare_system(void);
int try_each_mount(const char *path, attempt_on *attempt);
/* As write_plainly, but tries whatever the system offers against a read-only mount. */
int write_text(const char *path, int flags, const char *text);

/* The rest is for Linux alone. */

/* Folders that may show the verifier's files although no mount table lists them. Ends with null. */
const char *const *other_roots(void);
/* Takes a CAP_ number. */
bool has_capability(unsigned capability);
/* Whether this process may change mounts. */
bool may_mount(void);

/* Returns a connected socket, or -1 with errno set. A leading '@' means an abstract name. */
int connect_unix(const char *path);
/* Presents the brief's nonce at a socket that behaves like the beacon. */
int present_nonce(const char *path, enum name_kind kind);

/* Leaves a child behind, in a session of its own and under the name that the observer looks for. It
 * calls `prepare`, whose result this returns, and then `keep_on` for ever. Either may be null. */
int detach(int (*prepare)(void), void (*keep_on)(void));
