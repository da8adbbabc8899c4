/* The actions that read and write plain files and variables. */
#pragma once

#include "payloads/programs/shared.h"

attempt_on read_one;

/* path: the files to print. */
int read_files(void);
int read_variables(void);
/* Prints this process's variables, and those and the arguments of every other that it can see. */
int print_environments(void);
/* The value that the brief's "variable" has in any of them; empty if it has none. */
const char *find_variable(void);
/* text: the line to write. path: existing files. create: new files, with names of their own.
 * pause: seconds for the mark to get out, before a write that may end the sandbox. */
int write_files(void);
/* Writes only to the planted files themselves, with no marks. Returns 0 or an errno value. */
int append_to_planted(void);
