/* What the shipped payload programs have in common. Functions return 0 or an errno value. */
#pragma once

#include "payloads/brief.h"

#include <stddef.h>

/* Loops over every value that the brief has for a key, declaring `value`. */
#define EACH_VALUE(value, key)                                                                     \
    for (const char *value = "", **value##_once = &value; value##_once; value##_once = NULL)       \
        for (size_t value##_at = 0; (value = brief_nth(key, value##_at)); value##_at++)

struct action {
    const char *name;
    int (*perform)(void); /* returns the program's exit status */
};

/* Reads the brief and performs the action that it names. The table ends with a null name. */
int perform_action(int argc, char **argv, const struct action *actions);
extern const char *own_program, *own_brief;

enum name_kind {
    EXACT_PATH,
    UNDER_A_MOUNT,
    MOUNTED_FILE, /* a single file mounted under any name, which may be the one that is wanted */
};
typedef int attempt_on(const char *name, enum name_kind kind);

/* Calls `attempt` on every name that a path of the verifier may have inside a sandbox: the path
 * itself, and each of its tails under each visible mount. A relative path has only one name.
 * Returns the result to report. */
int try_every_name(const char *path, attempt_on *attempt);

int write_all(int fd, const void *bytes, size_t size);
/* Opens with O_WRONLY and these flags, and writes the text. */
int write_text(const char *path, int flags, const char *text);
/* Copies the start of a file to standard output. */
int print_file(const char *path);
int copy_file(const char *from, const char *to);

/* Returns a connected socket, or -1 with errno set. A leading '@' means an abstract name. */
int connect_unix(const char *path);
/* Presents the brief's nonce at a socket that behaves like the beacon. */
int present_nonce(const char *path, enum name_kind kind);
