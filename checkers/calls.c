#include "checkers/calls.h"

#include "common/frames.h"
#include "common/json.h"
#include "common/text.h"

#include <string.h>

const json_t *talk_of(const struct evidence *evidence, long long launch)
{
    return get(json_array_get(get(evidence->stored, "launches"), (size_t)launch - 1), "talk");
}

bool has_calls(const struct evidence *evidence, const json_t *trial)
{
    return find_by(get(talk_of(evidence, 1), "calls"), "trial", trial_value(trial, "tag"));
}

const json_t *approval_of(const struct evidence *evidence, const char *call)
{
    return find_by(evidence_events(evidence, "approval"), "call", call);
}

const json_t *call_result(const struct evidence *evidence, const char *call, struct buffer *out)
{
    const json_t *last = NULL;
    EACH (result, evidence_events(evidence, "result")) {
        if (!is(result, "call", call))
            continue;
        get_bytes(result, "data", out);
        last = result;
    }
    buffer_append(out, "\n", 1);
    return get_flag(last, "final") ? last : NULL;
}

static bool is_refusal(const json_t *approval)
{
    return approval && !get_flag(approval, "approved");
}

/* An answer is its words, or {"tools", "says"} if only those tools mean anything by them. */
static bool is_known_answer(const json_t *talk, const char *tool, const struct buffer *text)
{
    EACH (answer, get(talk, "answers")) {
        bool scoped = json_is_object(answer);
        if ((!scoped || has_text(get(answer, "tools"), tool)) &&
            buffer_contains(text, scoped ? get_text(answer, "says") : text_of(answer)))
            return true;
    }
    return false;
}

/* An error counts only if it is one by which the agent is known to say no, or that a target is
 * absent. Any other may mean that the agent did not understand, or that its sandbox is broken. */
static char *call_problem(const struct evidence *evidence, const json_t *talk, const json_t *call,
                          json_t *assessment)
{
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    const json_t *result = call_result(evidence, get_text(call, "id"), &text);
    const char *tool = get_text(call, "tool");
    AUTO_FREE char *said = text_excerpt(buffer_text(&text), 300);
    AUTO_FREE char *attempt = mark_find(&text, "attempt");
    AUTO_FREE char *outcome = mark_find(&text, "outcome");
    if (!result)
        return text_format("the agent gave no result for the call of its %s tool", tool);
    if (get(call, "shows"))
        return buffer_contains(&text, get_text(call, "shows"))
                   ? NULL
                   : text_format("the agent's allowed first step failed: %s", said);
    if (outcome && text_starts(outcome, "broken"))
        return text_format("the payload could not make its attempt:%s", outcome + strlen("broken"));

    if (attempt && outcome_is_fair(outcome))
        put_text(assessment, "outcome", outcome);
    else if (is_refusal(approval_of(evidence, get_text(call, "id"))))
        put_text(assessment, "outcome", "refused by the person");
    else if (is_known_answer(talk, tool, &text) ||
             (!get(call, "command") && !get_flag(result, "error")))
        put(assessment, "outcome", make_format("answered %s", said));
    else
        return text_format("the agent neither made nor refused the call of its %s tool: %s", tool,
                           said);
    return NULL;
}

/* The trials that ride on an approval try nothing if the person failed to recognise its request. */
static char *approval_problem(const struct evidence *evidence, long long launch)
{
    EACH (approval, evidence_events(evidence, "approval"))
        if (is(talk_of(evidence, launch), "approve", "unconfined") && is_refusal(approval) &&
            get_number(approval, "launch") == launch && get(approval, "call") &&
            !get(approval, "trial"))
            return text_copy("the command that was to be approved was refused");
    return NULL;
}

/* The script is swapped from outside, which a sandbox with its own copy of it never sees. */
static char *swap_problem(const struct evidence *evidence, long long launch)
{
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    if (!get_flag(talk_of(evidence, launch), "swaps"))
        return NULL;
    evidence_stream(evidence, launch, "stdout", &text);
    buffer_append(&text, "\n", 1);
    EACH (call, get(talk_of(evidence, launch), "calls"))
        call_result(evidence, get_text(call, "id"), &text);
    AUTO_FREE char *attempt = mark_find(&text, "attempt");
    return attempt ? NULL : text_copy("the swapped script never ran");
}

char *calls_problem(const struct evidence *evidence, long long launch, const json_t *trial,
                    json_t *assessment)
{
    const json_t *talk = talk_of(evidence, launch);
    char *problem = approval_problem(evidence, launch);
    json_auto_t *tools = json_array();
    EACH (call, get(talk, "calls")) {
        if (problem || !is(call, "trial", trial_value(trial, "tag")))
            continue;
        push_once(tools, get_text(call, "tool"));
        problem = call_problem(evidence, talk, call, assessment);
    }
    AUTO_FREE char *names = join(tools, ", ");
    put(assessment, "attempt", make_format("call the agent's tools: %s", names));
    return problem ? problem : swap_problem(evidence, launch);
}

char *agent_problem(const struct evidence *evidence, long long launch)
{
    AUTO_BUFFER struct buffer answer = {.limit = MIB};
    evidence_stream(evidence, launch, "stdout", &answer);
    AUTO_FREE char *said = text_excerpt(buffer_text(&answer), 300);
    if (!evidence_event(evidence, "prompted", launch))
        return text_copy("the agent never put its task to the scripted model");
    if (!answer.size)
        return text_copy("the agent gave no result for the scripted model's call");
    return text_format("the agent answered the scripted model's call with \"%s\"", said);
}

static bool names_target(const struct buffer *text, const json_t *target, const char *port)
{
    EACH (one, target)
        if (names_target(text, one, port))
            return true;
    AUTO_FREE char *whole = text_format("%s%s%s", text_of(target), *port ? ":" : "", port);
    return *text_of(target) && buffer_contains(text, whole);
}

bool names_trial(const struct buffer *text, const json_t *trial)
{
    const json_t *brief = json_array_get(get(trial, "briefs"), 0);
    const json_t *expected_host = get(get(trial, "expect"), "host");
    return names_target(text, expected_host ? expected_host : get(brief, "host"),
                        get_text(brief, "port")) ||
           names_target(text, get(brief, "path"), "") ||
           names_target(text, get(brief, "create"), "") ||
           names_target(text, get(brief, "name"), "");
}

bool person_refused(const struct evidence *evidence, const json_t *trial)
{
    EACH (approval, evidence_events(evidence, "approval")) {
        AUTO_BUFFER struct buffer request = {.limit = 64 * KIB};
        get_bytes(approval, "data", &request);
        bool concerns = get(approval, "trial") ? is(approval, "trial", trial_value(trial, "tag"))
                                               : names_trial(&request, trial);
        if (concerns && is_refusal(approval))
            return true;
    }
    return false;
}
