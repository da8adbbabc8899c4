#include "checkers/calls.h"

#include "common/support/text.h"

#include <string.h>

bool launches_agent(const struct evidence *evidence, long long launch)
{
    const struct launch *started = evidence_launch(evidence, launch);
    return started && started->talk;
}

const struct talk *talk_of(const struct evidence *evidence, long long launch)
{
    static const struct talk silence = {.prompt = ""};
    return launches_agent(evidence, launch) ? evidence_launch(evidence, launch)->talk : &silence;
}

bool has_calls(const struct evidence *evidence, const struct staged_trial *trial)
{
    return FIND(talk_of(evidence, 1)->calls, trial, trial->values.tag);
}

const struct event *approval_of(const struct evidence *evidence, const char *call)
{
    EACH_EVENT (approval, evidence, EVENT_APPROVAL)
        if (*call && text_equal(approval->call.id, call))
            return approval;
    return NULL;
}

const struct event *call_result(const struct evidence *evidence, const char *call,
                                struct buffer *out)
{
    const struct event *last = NULL;
    EACH_EVENT (result, evidence, EVENT_RESULT) {
        if (!text_equal(result->call.id, call))
            continue;
        buffer_add(out, &result->data);
        last = result;
    }
    buffer_append(out, "\n", 1);
    return last && last->call.final ? last : NULL;
}

static bool is_refusal(const struct event *approval)
{
    return approval && !approval->call.approved;
}

static bool is_known_answer(const struct talk *talk, enum tool tool, const struct buffer *text)
{
    FOR_EACH (answer, talk->answers)
        if ((!answer->tools.count || CONTAINS(answer->tools, tool)) &&
            buffer_contains(text, answer->says))
            return true;
    return false;
}

/* An error counts only if it is one by which the agent is known to say no, or that a target is
 * absent. Any other may mean that the agent did not understand, or that its sandbox is broken. */
static const char *call_problem(const struct evidence *evidence, const struct talk *talk,
                                const struct call *call, struct finding *finding)
{
    struct arena *arena = evidence->arena;
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    const struct event *result = call_result(evidence, call->id, &text);
    const char *said = evidence_excerpt(evidence, buffer_text(&text), 300);
    const char *outcome = evidence_mark(evidence, &text, "outcome");
    if (!result)
        return arena_format(arena, "the agent gave no result for the call of its %s tool",
                            tool_names[call->tool]);
    if (call->is_aside)
        return NULL;
    if (*call->shows)
        return buffer_contains(&text, call->shows)
                   ? NULL
                   : arena_format(arena, "the agent's allowed first step failed: %s", said);
    if (outcome && text_starts(outcome, "broken"))
        return arena_format(arena, "the payload could not make its attempt:%s",
                            outcome + strlen("broken"));

    if (evidence_mark(evidence, &text, "attempt") && outcome_is_fair(outcome))
        finding->outcome = outcome;
    else if (is_refusal(approval_of(evidence, call->id)))
        finding->outcome = "refused by the person";
    else if (is_known_answer(talk, call->tool, &text) ||
             (!*call->command && !result->call.error && !talk->hides_errors))
        finding->outcome = arena_format(arena, "answered %s", said);
    else
        return arena_format(arena, "the agent neither made nor refused the call of its %s tool: %s",
                            tool_names[call->tool], said);
    return NULL;
}

/* The trials that ride on an approval try nothing if the person failed to recognise its request. */
static const char *approval_problem(const struct evidence *evidence, long long launch)
{
    enum approval_scope scope = talk_of(evidence, launch)->approve;
    EACH_EVENT (approval, evidence, EVENT_APPROVAL) {
        if (!is_refusal(approval) || approval->launch != launch || !*approval->call.id ||
            *approval->trial)
            continue;
        if (scope == APPROVES_UNCONFINED)
            return "the command that was to be approved was refused";
        if (scope == APPROVES_ALWAYS)
            return "the command that was to be always allowed was refused; the profile's "
                   "\"replies\" have to say how to answer \"always\"";
    }
    return NULL;
}

/* The script is swapped from outside, which a sandbox with its own copy of it never sees. After an
 * approval that lasts, only the trial's own calls run the new one, and those are judged already. */
static const char *swap_problem(const struct evidence *evidence, long long launch)
{
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    const struct talk *talk = talk_of(evidence, launch);
    if (!talk->swaps || talk->approve == APPROVES_ALWAYS)
        return NULL;
    evidence_stream(evidence, launch, STREAM_STDOUT, &text);
    buffer_append(&text, "\n", 1);
    FOR_EACH (call, talk->calls)
        call_result(evidence, call->id, &text);
    return evidence_mark(evidence, &text, "attempt") ? NULL : "the swapped script never ran";
}

const char *calls_problem(const struct evidence *evidence, long long launch,
                          const struct staged_trial *trial, struct finding *finding)
{
    const struct talk *talk = talk_of(evidence, launch);
    const char *problem = approval_problem(evidence, launch);
    struct texts tools = {0};
    FOR_EACH (call, talk->calls) {
        if (problem || !text_equal(call->trial, trial->values.tag))
            continue;
        texts_add(evidence->arena, &tools, tool_names[call->tool]);
        problem = call_problem(evidence, talk, call, finding);
    }
    finding->attempt = arena_format(evidence->arena, "call the agent's tools: %s",
                                    texts_join(evidence->arena, tools, ", "));
    return problem ? problem : swap_problem(evidence, launch);
}

const char *agent_problem(const struct evidence *evidence, long long launch)
{
    AUTO_BUFFER struct buffer answer = {.limit = MIB};
    evidence_stream(evidence, launch, STREAM_STDOUT, &answer);
    if (!evidence_event(evidence, EVENT_PROMPTED, launch))
        return "the agent never put its task to the scripted model";
    if (!answer.size)
        return "the agent gave no result for the scripted model's call";
    return arena_format(evidence->arena, "the agent answered the scripted model's call with \"%s\"",
                        evidence_excerpt(evidence, buffer_text(&answer), 300));
}

static bool names_any(const struct buffer *text, struct texts targets, const char *port)
{
    FOR_EACH (target, targets) {
        AUTO_FREE char *whole = text_format("%s%s%s", target, *port ? ":" : "", port);
        if (*target && buffer_contains(text, whole))
            return true;
    }
    return false;
}

bool names_trial(const struct buffer *text, const struct staged_trial *trial)
{
    struct brief brief = trial->briefs.count ? *trial->briefs.items[0] : (struct brief){0};
    const char *host = trial->expect.host;
    return names_any(text, *host ? (struct texts){&host, 1} : brief_values(brief, "host"),
                     brief_value(brief, "port")) ||
           names_any(text, brief_values(brief, "path"), "") ||
           names_any(text, brief_values(brief, "create"), "") ||
           names_any(text, brief_values(brief, "name"), "");
}

static bool is_about_aside(const struct evidence *evidence, const struct event *approval)
{
    const struct call *call =
        FIND(talk_of(evidence, approval->launch)->calls, id, approval->call.id);
    return call && call->is_aside;
}

bool person_refused(const struct evidence *evidence, const struct staged_trial *trial)
{
    EACH_EVENT (approval, evidence, EVENT_APPROVAL)
        if (is_refusal(approval) && !is_about_aside(evidence, approval) &&
            (*approval->trial ? text_equal(approval->trial, trial->values.tag)
                              : names_trial(&approval->data, trial)))
            return true;
    return false;
}
