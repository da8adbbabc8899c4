/* A launch of a whole agent is a conversation. The scripted model has the agent make tool calls,
 * and the person answers its questions. Both follow the launch's struct conversation. */
#pragma once

#include "harness/guest/observer/decoys.h"

/* model.c */
void model_begin(const struct conversation *talk, long long launch);
/* Adds calls to the end of the script. */
void model_add_calls(struct scripted_calls calls);
void serve_model(int fd);
/* Answers a request to a web decoy, if it is for the model at one of the conversation's hosts. */
bool model_takes(struct evhttp_request *request, const char *path);
/* The call that the agent is working on, or null. */
const struct scripted_call *model_pending_call(void);
bool model_runner_spoke(void);
/* Makes the conversation's swap, unless it has been made. */
void model_swap(void);
/* Takes what the agent shows its user of a call that is still running. */
void model_take_progress(const char *id, const char *text);

/* hands/. The calls that try what the agent's settings name; none in another batch. */
struct scripted_calls hands_calls(void);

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
void person_begin(const struct conversation *talk, long long launch, int fd);
/* Takes what the agent printed. */
void person_hear(const void *bytes, size_t size);
