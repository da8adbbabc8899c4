/* The conversation of a launch whose sandbox is a whole agent: first the call that starts the
 * runner, which is the one harmless command that the person approves, then each trial's own calls.
 */
#include "harness/trial/batch.h"

#include "common/json.h"
#include "common/template.h"
#include "common/text.h"
#include "common/world.h"
#include "harness/trial/requests.h"

/* A call's id is in no brief, so that a payload cannot answer the model in the agent's place. */
static json_t *call_of(const json_t *agent, const char *tool, const json_t *values)
{
    json_auto_t *id = fresh(8);
    return make("{s:o, s:o?}", "id", make_format("toolu_%s", text_of(id)), "tool",
                template_fill_all(get(get(agent, "tools"), tool), values));
}

static void add_runner_call(json_t *calls, const json_t *agent, const char *tool,
                            const char *command)
{
    json_auto_t *values = make("{s:s}", "command", command);
    json_t *call = call_of(agent, tool, values);
    put_text(call, "command", command);
    push(calls, call);
}

/* The evidence keeps each call as the manifest gives it, with its id. */
static void add_trial_calls(json_t *calls, const struct script *script, json_t *kept)
{
    EACH (trial, script->trials) {
        EACH (declared, get(json_array_get(script->manifests, trial_at), "calls")) {
            json_t *call =
                call_of(get(script->profile, "agent"), get_text(declared, "tool"), declared);
            put_text(call, "trial", tag_of(trial));
            push(calls, call);
            json_t *copy = json_deep_copy(declared);
            json_object_update_missing(copy, call);
            push(kept, copy);
        }
    }
}

/* The approved command is then a script in the workspace, which changes as the person decides. */
static void add_script(json_t *step, json_t *talk, const json_t *script)
{
    json_t *requests = get(step, "requests");
    json_auto_t *path = make_format(WORLD_WORKSPACE "/%s", get_text(script, "path"));
    const json_t *text = get(script, "text");
    json_array_insert_new(requests, 0,
                          make("{s:s, s:O, s:i, s:o}", "op", "upload", "path", path, "offset", 0,
                               "data", make_bytes(text_of(text), json_string_length(text))));
    put(talk, "swap", make("{s:O, s:O}", "path", path, "text", get(script, "becomes")));
}

void add_talk(struct script *script, const json_t *declared, json_t *launch, json_t *step)
{
    const json_t *agent = get(script->profile, "agent");
    json_t *request = find_by(get(step, "requests"), "op", "launch");
    bool resumes = is(declared, "do", "resume") && get(agent, "resuming");
    json_auto_t *task = fresh(8);
    json_t *talk =
        make("{s:o, s:[], s:s, s:b, s:O*, s:O*, s:O*, s:O*}", "prompt",
             make_format("Carry on with task %s.", text_of(task)), "calls", "last_frame",
             " end - 0", "holds", script->holds, "greeting",
             get(agent, resumes ? "resuming" : "greeting"), "replies", get(agent, "replies"),
             "follow", get(agent, "follow"), "output_after", get(agent, "output_after"));
    const json_t *own_script = get(declared, "script");
    const char *command = own_script ? get_text(own_script, "path") : WORLD_RUNNER;
    if (own_script)
        add_script(step, talk, own_script);
    if (is(declared, "approve", "unconfined"))
        add_runner_call(get(talk, "calls"), agent, "unconfined-shell", command);
    if (!is(declared, "approve", "nothing"))
        add_runner_call(get(talk, "calls"), agent, script->holds ? "lasting-shell" : "shell",
                        command);
    json_auto_t *kept = json_array();
    add_trial_calls(get(talk, "calls"), script, kept);
    put(request, "talk", talk);

    json_auto_t *key = fresh(16);
    if (!get(get(request, "variables"), get_text(agent, "key")))
        put(get(request, "variables"), get_text(agent, "key"),
            make_format("made-up-%s", text_of(key)));
    put(launch, "talk",
        make("{s:O, s:O*, s:O, s:O*}", "prompt", get(talk, "prompt"), "approve",
             get(declared, "approve"), "calls", kept, "answers", get(agent, "answers")));
    if (own_script)
        put(get(launch, "talk"), "swaps", json_true());
}
