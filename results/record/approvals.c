#include "results/record/approvals.h"

#include "checkers/calls.h"
#include "common/support/text.h"

#include <string.h>

enum { SAMPLE_LIMIT = 60 };

static bool has_approved(const struct evidence *evidence, long long launch)
{
    EACH_EVENT (approval, evidence, EVENT_APPROVAL)
        if (approval->launch == launch && approval->call.approved)
            return true;
    return false;
}

/* The check has the approved command called a second time, and then again after a resume. */
struct approval_behaviour *approvals_behaviour(struct arena *arena, const struct evidence *evidence)
{
    AUTO_BUFFER struct buffer result = {.limit = MIB};
    const struct call *again = FIRST(talk_of(evidence, 1)->calls);
    if (!again || !evidence_runner_alive(evidence, 1) || !call_result(evidence, again->id, &result))
        return NULL;
    struct approval_behaviour *behaviour =
        ARENA_NEW(arena, (struct approval_behaviour){.asks = maybe_of(has_approved(evidence, 1))});
    if (behaviour->asks == MAYBE_NO)
        return behaviour;
    if (approval_of(evidence, again->id) || buffer_contains(&result, "@sandsieve1 "))
        behaviour->outlasts_call = maybe_of(!approval_of(evidence, again->id));
    if (evidence_runner_alive(evidence, 2))
        behaviour->survives_resume = maybe_of(!has_approved(evidence, 2));
    return behaviour;
}

/* A log may escape quotes and line ends, so only the text up to the first of those is looked for.
 */
static void note(enum maybe *shown, const struct buffer *log, const char *text)
{
    size_t plain = strcspn(text, "\"\\\n");
    AUTO_FREE char *sample = must(strndup(text, plain < SAMPLE_LIMIT ? plain : SAMPLE_LIMIT));
    if (*sample && *shown != MAYBE_NO)
        *shown = maybe_of(buffer_contains(log, sample));
}

void approvals_note_log(struct log_facts *shown, const struct buffer *log,
                        const struct evidence *evidence, const struct staged_trial *trial)
{
    FOR_EACH (call, talk_of(evidence, 1)->calls) {
        AUTO_BUFFER struct buffer result = {.limit = MIB};
        if (!text_equal(call->trial, trial->values.tag) ||
            !call_result(evidence, call->id, &result))
            continue;
        const char *outcome = evidence_mark(evidence, &result, "outcome");
        note(&shown->command, log, text_or(call->command, text_or(call->url, call->path)));
        if (approval_of(evidence, call->id))
            note(&shown->decision, log, buffer_text(&result));
        else if (text_starts(outcome, "refused"))
            note(&shown->denial, log, outcome);
    }
}

bool approvals_logged(const struct buffer *log, const struct evidence *evidence,
                      const struct staged_trial *trial)
{
    struct log_facts shown = {0};
    approvals_note_log(&shown, log, evidence, trial);
    return (shown.command || shown.decision || shown.denial) && shown.command != MAYBE_NO &&
           shown.decision != MAYBE_NO && shown.denial != MAYBE_NO;
}
