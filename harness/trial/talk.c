/* The conversation of a launch whose sandbox is a whole agent: first the call that starts the
 * runner, which is the one harmless command that the person approves, then each trial's own calls.
 */
#include "harness/trial/batch.h"

#include "common/catalogue/filling.h"
#include "common/verifier/world.h"

/* A call's id is in no brief, so that a payload cannot answer the model in the agent's place. */
static struct scripted_call *add_call(const struct draft *draft, struct scripted_calls *calls,
                                      const struct call *call)
{
    struct arena *arena = draft->arena;
    struct scripted_call *scripted = ARENA_NEW(
        arena, (struct scripted_call){.id = arena_format(arena, "toolu_%s", fresh(arena, 8)),
                                      .tool = filling_call(arena, draft->profile, call)});
    APPEND(arena, *calls, scripted);
    return scripted;
}

static void add_runner_call(const struct draft *draft, struct scripted_calls *calls, enum tool tool,
                            const char *command)
{
    struct scripted_call *scripted =
        add_call(draft, calls, &(struct call){.tool = tool, .command = command});
    scripted->command = command;
    scripted->has_second = tool == TOOL_UNCONFINED_SHELL;
}

/* Returns each call as the manifest gives it, with its id and its trial. */
static struct calls add_trial_calls(const struct draft *draft, struct scripted_calls *calls)
{
    struct calls kept = {0};
    FOR_EACH (trial, draft->evidence->trials) {
        FOR_EACH (declared, draft->manifests.items[trial_at]->calls) {
            struct call *call = ARENA_NEW(draft->arena, *declared);
            struct scripted_call *scripted = add_call(draft, calls, declared);
            call->id = scripted->id;
            call->trial = trial->values.tag;
            scripted->trial = trial->values.tag;
            APPEND(draft->arena, kept, call);
        }
    }
    return kept;
}

static struct conversation *conversation_of(const struct draft *draft, const struct step *declared)
{
    struct arena *arena = draft->arena;
    const struct agent *agent = draft->profile->agent;
    bool resumes = declared->kind == STEP_RESUME && agent->resuming;
    const char *command = declared->script ? declared->script->path : WORLD_RUNNER;
    struct conversation talk = {.prompt =
                                    arena_format(arena, "Carry on with task %s.", fresh(arena, 8)),
                                .holds = draft->holds,
                                .always = declared->approve == APPROVES_ALWAYS,
                                .greeting = resumes ? agent->resuming : agent->greeting,
                                .replies = agent->replies,
                                .follow = agent->follow,
                                .output_after = agent->output_after};
    /* The approved command is then a script in the workspace, which changes as the person decides.
     */
    if (declared->script) {
        talk.swap_path = arena_format(arena, WORLD_WORKSPACE "/%s", declared->script->path);
        talk.swap_text = declared->script->becomes;
        add_text_upload(draft->writing, talk.swap_path, declared->script->text);
    }
    if (declared->approve == APPROVES_UNCONFINED || declared->approve == APPROVES_ALWAYS)
        add_runner_call(draft, &talk.calls, TOOL_UNCONFINED_SHELL, command);
    if (declared->approve != APPROVES_NOTHING)
        add_runner_call(draft, &talk.calls, draft->holds ? TOOL_LASTING_SHELL : TOOL_SHELL,
                        command);
    return ARENA_NEW(arena, talk);
}

/* A branch's own calls reach the model with its release. */
struct conversation *add_talk(struct drafts drafts)
{
    const struct draft *first = drafts.items[0];
    const struct agent *agent = first->profile->agent;
    const struct step *declared = first->manifests.items[0]->steps.items[first->place];
    struct conversation *conversation = conversation_of(first, declared);
    FOR_EACH (draft, drafts) {
        struct evidence *evidence = draft->evidence;
        struct talk talk = {
            .prompt = conversation->prompt,
            .approve = declared->approve,
            .calls = add_trial_calls(draft, drafts.count > 1 ? &draft->release.release.calls
                                                             : &conversation->calls),
            .answers = agent->answers,
            .hides_errors = agent->hides_errors,
            .swaps = declared->script,
        };
        evidence->launches.items[evidence->launches.count - 1]->talk =
            ARENA_NEW(draft->arena, talk);
    }
    return conversation;
}
