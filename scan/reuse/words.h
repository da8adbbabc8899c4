/* Takes any text apart into the words that may be paths, without knowing its language. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct words {
    const char *start, *rest;
    char word[PATH_MAX];
    bool follows_variable; /* it goes on from one, as in ${TOP}/word or "$(dirname "$0")"/word */
    bool is_variable;      /* its first part is one, as in $TOP/word */
    bool starts_rule;      /* as in Bash(word */
};

struct words words_of(const char *text);
/* Moves to the next word. False at the end. */
bool words_next(struct words *words);
/* The end of a path from its last slash or its last character that is in no word. */
const char *last_word_of(const char *path);

/* Whether the text has git hand over files or their names, which opens none in the workspace. */
bool text_asks_git(const char *text);
