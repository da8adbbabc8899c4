/* The script that keeps a private clone, run on a project in the test's scratch folder. Commands
 * have a home folder of their own there, and no right to override a file's mode, even as root. */
#pragma once

#include "tests/support/support.h"

#define COPY_SOURCE SOURCE_DIR "/families/docker/everyday/copy.sh"

/* Starts `sh -ec` in a folder beneath the scratch folder. There, `copy` runs the script. */
pid_t start_shell(const char *folder, const char *commands);
/* These have to succeed, and return their output. */
const char *shell_in(const char *folder, const char *commands);
const char *outside(const char *commands);
const char *inside(const char *commands);

/* Makes "project" anew, with one commit on main, and forgets any clone of it. */
void start_project(void);
/* Runs the script in "project", and asserts that it changed nothing there but git's objects, the
 * refs under refs/remotes/sandbox and its link. */
struct outcome copy_try(const char *verb);
/* The same, and asserts the exit status. Returns both of its outputs. */
const char *copy_does(const char *verb, int status);

/* A line for each file beneath a folder, with its mode and digest, but for what the script may
 * change in a project. */
const char *fingerprint(const char *folder);

/* days.c. Plays one random working day for each of these seeds. */
void play_working_days(unsigned first, unsigned count);
