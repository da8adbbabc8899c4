/* What a word of a script stands for, from the assignments, arrays and loops that came before it.
 */
#pragma once

#include "scan/containers/containers.h"

#define SHELL_NAME "[A-Za-z_][A-Za-z0-9_]*"

/* In a meaning, these stand for a part that cannot be told. */
#define MARK_OPEN "\1"    /* up to the caller or the script: an argument, its own folder */
#define MARK_NAME "\2"    /* a name that a common tool makes up, such as a hash or a date */
#define MARK_FOREIGN "\3" /* the output of any other command, which the test VM may lack */
#define MARK_CUT "\4"     /* more than can be followed */
#define MARKS MARK_OPEN MARK_NAME MARK_FOREIGN MARK_CUT

/* Each value that a variable, an array's items or a loop's variable may have. */
struct meaning {
    const char *name;
    struct texts values;
};

struct meanings {
    struct reading *reading;
    ARRAY(struct meaning *) variables;
    size_t bytes; /* of all the texts made so far */
};

struct meanings meanings_begin(struct reading *reading);
/* Which branch of a script runs is not known, so earlier values stay possible. */
void meanings_add(struct meanings *meanings, const char *name, const char *written);
void meanings_forget(struct meanings *meanings, const char *name);
/* One for each value of the variables and each item of the braces that the text uses. */
struct texts meanings_of(struct meanings *meanings, const char *text);
/* The first of them without a mark, or null. */
const char *meaning_of(struct meanings *meanings, const char *text);

/* commands.c. What `$(command)` gives, for a command whose own words have been filled in. */
const char *command_output(struct reading *reading, const char *command);
