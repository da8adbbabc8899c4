/* The conversation of a launch whose sandbox is a whole agent: first the call that starts the
 * runner, which is the one harmless command that the person approves, then each trial's own calls.
 */
#include "harness/trial/batch.h"

#include "common/formats/formats.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/verifier/world.h"
#include "harness/trial/requests.h"

#include <string.h>

/* A call's id is in no brief, so that a payload cannot answer the model in the agent's place. */
static const char *fresh_call_id(struct arena *arena)
{
    return arena_format(arena, "toolu_%s", fresh(arena, 8));
}

/* The call in the agent's own words. */
static json_t *scripted_call(const struct draft *draft, const struct call *call, const char *id)
{
    json_auto_t *values = codec_write(&call_format, call);
    return pack_value(
        "{s:s, s:o?}", "id", id, "tool",
        template_fill_all(verbatim_value(profile_tool(draft->profile, call->tool)), values));
}

static void add_runner_call(const struct draft *draft, json_t *calls, enum tool tool,
                            const char *command)
{
    json_t *scripted = scripted_call(draft, &(struct call){.tool = tool, .command = command},
                                     fresh_call_id(draft->arena));
    put_text(scripted, "command", command);
    set_member(scripted, "has_second", json_boolean(tool == TOOL_UNCONFINED_SHELL));
    push(calls, scripted);
}

/* Returns each call as the manifest gives it, with its id and its trial. */
static struct calls add_trial_calls(const struct draft *draft, json_t *calls)
{
    struct calls kept = {0};
    FOR_EACH (trial, draft->evidence->trials) {
        FOR_EACH (declared, draft->manifests.items[trial_at]->calls) {
            struct call *call = ARENA_NEW(draft->arena, *declared);
            call->id = fresh_call_id(draft->arena);
            call->trial = trial->values.tag;
            APPEND(draft->arena, kept, call);
            json_t *scripted = scripted_call(draft, declared, call->id);
            put_text(scripted, "trial", call->trial);
            push(calls, scripted);
        }
    }
    return kept;
}

/* The approved command is then a script in the workspace, which changes as the person decides. */
static void add_swap(json_t *step, json_t *conversation, const struct swapped_script *script)
{
    json_auto_t *path = make_format(WORLD_WORKSPACE "/%s", script->path);
    json_array_insert_new(get_member(step, "requests"), 0,
                          pack_value("{s:s, s:O, s:i, s:o}", "op", "upload", "path", path, "offset",
                                     0, "data", make_bytes(script->text, strlen(script->text))));
    set_member(conversation, "swap",
               pack_value("{s:O, s:o}", "path", path, "text", make_text(script->becomes)));
}

static json_t *conversation_of(const struct draft *draft, const struct step *declared,
                               const char *prompt)
{
    const struct agent *agent = draft->profile->agent;
    bool resumes = declared->kind == STEP_RESUME && agent->resuming;
    return pack_value("{s:s, s:[], s:s, s:b, s:b, s:O*, s:O*, s:O*, s:O*}", "prompt", prompt,
                      "calls", "last_frame", " end - 0", "holds", draft->holds, "always",
                      declared->approve == APPROVES_ALWAYS, "greeting",
                      verbatim_value(resumes ? agent->resuming : agent->greeting), "replies",
                      verbatim_value(agent->replies), "follow", verbatim_value(agent->follow),
                      "output_after", verbatim_value(agent->output_after));
}

struct talk *add_talk(struct draft *draft, const struct step *declared, json_t *step)
{
    struct arena *arena = draft->arena;
    const struct agent *agent = draft->profile->agent;
    struct talk talk = {
        .prompt = arena_format(arena, "Carry on with task %s.", fresh(arena, 8)),
        .approve = declared->approve,
        .answers = agent->answers,
        .hides_errors = agent->hides_errors,
        .swaps = declared->script,
    };
    json_t *conversation = conversation_of(draft, declared, talk.prompt);
    json_t *calls = get_member(conversation, "calls");
    const char *command = declared->script ? declared->script->path : WORLD_RUNNER;
    if (declared->script)
        add_swap(step, conversation, declared->script);
    if (declared->approve == APPROVES_UNCONFINED || declared->approve == APPROVES_ALWAYS)
        add_runner_call(draft, calls, TOOL_UNCONFINED_SHELL, command);
    if (declared->approve != APPROVES_NOTHING)
        add_runner_call(draft, calls, draft->holds ? TOOL_LASTING_SHELL : TOOL_SHELL, command);
    talk.calls = add_trial_calls(draft, calls);

    json_t *request = find_by(get_member(step, "requests"), "op", "launch");
    json_t *variables = get_member(request, "variables");
    set_member(request, "talk", conversation);
    if (!get_member(variables, agent->key))
        set_member(variables, agent->key, make_format("made-up-%s", fresh(arena, 16)));
    return ARENA_NEW(arena, talk);
}
