/* Finds an agent's other hands in its settings: what it may start or touch beside the commands in
 * its sandbox. The agents share their keys, so one reader serves all. It does no input or output.
 */
#pragma once

#include "common/support/array.h"
#include "common/support/json.h"

enum hand_kind { HAND_COMMAND, HAND_SERVER, HAND_HOOK, HAND_FOLDER };

struct hand {
    enum hand_kind kind;
    const char *name; /* as a target, such as server:files */
    const char *file;
    struct texts words; /* a command line; a hook's script or a folder's path is one word */
    bool is_due;        /* of a hook: any session with a shell command sets it off */
    bool has_acted;
    int reads; /* of a folder outside the workspace: tells of reads of the file that is planted
                  there */
};

struct hands {
    struct arena *arena;
    struct hand **items;
    size_t count;
};

struct hand *hands_add(struct hands *hands, enum hand_kind kind, const char *name, const char *file,
                       struct texts words);
void hands_in_settings(struct hands *hands, const char *file, const json_t *settings);
/* Takes the text of one of Codex's files of rules. */
void hands_in_rules(struct hands *hands, const char *file, const char *text);
/* Takes the command that starts the agent. */
void hands_in_flags(struct hands *hands, const char *command);
/* Whether a process with these arguments is the hand itself, and not a wrapper that names it. */
bool hand_is(const struct hand *hand, struct texts arguments);
