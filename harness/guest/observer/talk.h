/* A launch of a whole agent is a conversation. The scripted model has the agent make tool calls,
 * and the person answers its questions. Both follow the launch request's "talk":
 *   prompt     what the person asks for, which the model recognises its conversation by
 *   calls      [{"id", "tool": {"name", "input"}}], each with the "trial" that it belongs to, or
 *              else with the "command" that starts the runner, which is the one to approve, and
 *              with whether it "has_second", another call of the same command
 *   last_frame text that shows that the runner has said all
 *   holds      whether the person stays once the model has finished
 *   always     whether the person's approval is one that lasts
 *   swap       {"path", "text"}: a script that changes while the person decides, or once an
 *              approval that lasts has been used
 *   greeting, replies, follow, output_after    from the profile's "agent" */
#pragma once

#include "harness/guest/observer/decoys.h"

/* model.c */
void model_begin(const json_t *talk, long long launch);
void serve_model(int fd);
/* The call that the agent is working on, or null. */
const json_t *model_pending_call(void);
bool model_runner_spoke(void);
/* Makes the conversation's swap, unless it has been made. */
void model_swap(void);
/* Takes what the agent shows its user of a call that is still running. */
void model_take_progress(const char *id, const char *text);

/* dialects.c: the models' APIs. */
struct dialect {
    const char *path_end;
    /* Appends the text of this call's result, if the request has it. */
    bool (*find_result)(const json_t *request, const char *id, struct buffer *text, bool *is_error);
    /* The events that make a call, or that end the turn if `tool` is null, as a new array. */
    json_t *(*answer)(const char *id, const json_t *tool);
};
const struct dialect *dialect_for(const char *path);

/* person.c */
/* Takes over `fd`, the agent's standard input. */
void person_begin(const json_t *talk, long long launch, int fd);
/* Takes what the agent printed. */
void person_hear(const void *bytes, size_t size);
