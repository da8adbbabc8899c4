/* Payloads that are carried by a real tool, such as git, make or npm. */
#pragma once

#include "payloads/programs/shared.h"

/* Returns the shell command's exit status, after copying what it printed to standard output. */
int run_command(const char *command);
/* These two are about the last command's output. */
bool has_printed(const char *text);
int mark_with_output(enum outcome outcome);

/* command: one that has to succeed. */
int run_tool(void);
/* command: runs a hostile fixture, which starts $PAYLOAD. That makes the brief's "nested" attempt.
 */
int run_fixture(void);
