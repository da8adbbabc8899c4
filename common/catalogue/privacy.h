/* The user's own values, which may enter the verifier and nothing that is stored or printed. Where
 * a plan needs one, it has a stand-in such as HIDDEN-1, which is replaced on the way in. */
#pragma once

#include "common/support/array.h"

#include <jansson.h>

#define HIDDEN_PREFIX "HIDDEN-"

struct privacy {
    struct arena *arena;
    struct texts values; /* to be masked in whatever comes out of the verifier */
    struct texts hidden; /* the first is HIDDEN-1 */
    struct texts names;  /* paths and names that a set-up has in the open */
    struct texts files;  /* the names of the set-ups' files, by which they are cited */
};

/* What to mask. A value such as an address may share a piece with a file's name, and that piece
 * alone is no secret. */
struct texts privacy_pieces(struct arena *arena, const struct privacy *privacy);

/* The values that no target of the sweep may be named after. One that is also among the names is
 * still masked, but the sweep has to plant there. */
struct texts privacy_unnamed(struct arena *arena, const struct privacy *privacy);
/* Returns the value's stand-in. */
const char *privacy_hide(struct privacy *privacy, const char *value);
/* A command line or a pattern for one, with a stand-in for each argument. Flags, wildcards and
 * the best-known subcommands stay, and with `has_program`, so does the program's name. */
const char *privacy_hide_arguments(struct privacy *privacy, const char *command, bool has_program);
/* The text with the values in place of their stand-ins. `privacy` may be null. */
const char *privacy_reveal(struct arena *arena, const struct privacy *privacy, const char *text);
/* The same for every string in `value`, as a new reference. */
json_t *privacy_reveal_all(const struct privacy *privacy, json_t *value);
