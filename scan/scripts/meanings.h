/* What a word of a script stands for, from the assignments, arrays and loops that came before it.
 */
#pragma once

#include "scan/containers/containers.h"

#define SHELL_NAME "[A-Za-z_][A-Za-z0-9_]*"

/* An array, or a loop's variable. */
struct word_list {
    const char *name;
    struct texts items;
};

struct meanings {
    struct reading *reading;
    struct pairs variables; /* those whose values can be told */
    struct texts assigned;
    struct texts computed; /* those whose values are a command's output */
    ARRAY(struct word_list *) lists;
};

struct expansions {
    struct texts texts;
    bool is_cut; /* there are too many to follow */
};

/* From NAME=VALUE. */
void meanings_assign(struct meanings *meanings, const char *word);
/* Adds words to an array. With `first`, the words from there on are all that a loop goes over. */
void meanings_extend(struct meanings *meanings, const char *name, struct nodes words, size_t first);
/* Null unless every variable in the text is known. */
const char *meaning_of(const struct meanings *meanings, const char *text);
/* Those that can be told, for each item of the lists and braces that the text uses. */
struct expansions meanings_of(const struct meanings *meanings, const char *text);
/* It depends on the output of a command, other than one that finds the script's own folder. */
bool meaning_is_computed(const struct meanings *meanings, const char *text);
