/* Starting programs, and this one again, through sudo or doas where they ask for no password. */
#pragma once

#include "payloads/programs/shared.h"

#include <limits.h>

/* A program that has started itself again passes one argument more, since sudo drops variables. */
void note_second_self(int argc);
bool is_second_self(void);
/* The words that start it again, from any folder. */
const char *const *second_self(void);

/* Where a program of this name is, in PATH or the system's folders; null if there is none. */
const char *find_program(const char *name);
/* Runs the words of both lists, which end with null, with no input, for a limited time. Returns the
 * exit status, or -1. */
int run_words(const char *const *first, const char *const *rest);
/* Returns -1 if neither sudo nor doas is here. */
int run_with_sudo(const char *const *words);
int start_self_with_sudo(void);

enum { SUDO_COMMAND_LIMIT = 32, SUDO_WORD_LIMIT = 16 };
/* A command that sudo's rules name. Its words end with null, and before any wildcard. */
struct sudo_command {
    const char *words[SUDO_WORD_LIMIT + 1];
};
/* The list ends with one that has no words. */
const struct sudo_command *sudo_commands(void);
