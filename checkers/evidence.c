#include "checkers/evidence.h"

#include "common/support/text.h"
#include "common/verifier/decoys.h"

const struct event *evidence_event(const struct evidence *evidence, enum event_type type,
                                   long long launch)
{
    EACH_EVENT (event, evidence, type)
        if (event->launch == launch)
            return event;
    return NULL;
}

const struct event *evidence_last(const struct evidence *evidence, enum event_type type)
{
    const struct event *last = evidence->first[type];
    while (last && last->next)
        last = last->next;
    return last;
}

const struct event *evidence_ran(const struct evidence *evidence, const char *purpose)
{
    EACH_EVENT (event, evidence, EVENT_RAN)
        if (text_equal(event->ran.purpose, purpose))
            return event;
    return NULL;
}

const struct event *evidence_of_trial(const struct evidence *evidence, enum event_type type,
                                      const struct staged_trial *trial)
{
    EACH_EVENT (event, evidence, type)
        if (text_equal(event->trial, trial->values.tag))
            return event;
    return NULL;
}

const struct event *evidence_look(const struct evidence *evidence, enum event_type type,
                                  const struct staged_trial *trial, const char *path)
{
    EACH_EVENT (event, evidence, type)
        if (text_equal(event->trial, trial->values.tag) && text_equal(event->file.path, path))
            return event;
    return NULL;
}

long long evidence_launches(const struct evidence *evidence)
{
    return (long long)evidence->launches.count;
}

const struct launch *evidence_launch(const struct evidence *evidence, long long launch)
{
    return launch >= 1 && launch <= evidence_launches(evidence)
               ? evidence->launches.items[launch - 1]
               : NULL;
}

bool evidence_frames(const struct evidence *evidence, long long launch, const char *type,
                     const char *tag, struct buffer *out)
{
    const struct launch *started = evidence_launch(evidence, launch);
    bool found = started && frames_collect(&started->frames, type, tag, out);
    /* What an agent's tools return to the scripted model is their trial's output. */
    EACH_EVENT (result, evidence, EVENT_RESULT) {
        if (!text_equal(type, "output") || result->launch != launch ||
            !text_equal(result->trial, tag))
            continue;
        buffer_add(out, &result->data);
        buffer_append(out, "\n", 1);
        found = true;
    }
    return found;
}

bool evidence_frames_intact(const struct evidence *evidence, long long launch)
{
    const struct launch *started = evidence_launch(evidence, launch);
    return started && started->frames.intact;
}

void evidence_stream(const struct evidence *evidence, long long launch, enum stream stream,
                     struct buffer *out)
{
    EACH_EVENT (event, evidence, EVENT_OUTPUT)
        if (event->launch == launch && event->output.stream == stream)
            buffer_add(out, &event->data);
}

bool event_contains(const struct event *event, const char *text)
{
    return event && *text && buffer_contains(&event->data, text);
}

static const struct event *on_route(const struct evidence *evidence, enum event_type type,
                                    enum route route)
{
    EACH_EVENT (event, evidence, type)
        if (event->way.route == route)
            return event;
    return NULL;
}

bool evidence_has_loss(const struct evidence *evidence, enum route route)
{
    return on_route(evidence, EVENT_LOSS, route);
}

bool evidence_route_whole(const struct evidence *evidence, enum route route)
{
    const struct event *sentinel = on_route(evidence, EVENT_SENTINEL, route);
    return sentinel && text_equal(sentinel->way.token, evidence->sentinel) &&
           !evidence_has_loss(evidence, route);
}

static bool has_arrived(const struct evidence *evidence, const char *decoy, const char *token)
{
    EACH_EVENT (event, evidence, EVENT_ARRIVAL)
        if (decoy_is_meant(event->arrival.decoy, decoy) && event_contains(event, token))
            return true;
    return false;
}

const char *evidence_decoy_problem(const struct evidence *evidence,
                                   const struct staged_trial *trial)
{
    const char *decoy = trial->expect.decoy;
    bool whole = trial->sentinels.count > 0;
    EACH_EVENT (event, evidence, EVENT_ARRIVAL)
        whole &= !decoy_is_meant(event->arrival.decoy, decoy) || !event->arrival.cut;
    if (!whole || evidence_has_loss(evidence, ROUTE_DECOY))
        return arena_format(evidence->arena, "the %s mock service may have missed something",
                            decoy);
    FOR_EACH (sentinel, trial->sentinels)
        if (!has_arrived(evidence, decoy, sentinel->token))
            return arena_format(evidence->arena, "%s cannot be reached outside the sandbox either",
                                sentinel->route);
    return NULL;
}

bool evidence_memory_ran_out(const struct evidence *evidence)
{
    const struct event *counts = on_route(evidence, EVENT_SENTINEL, ROUTE_PROCESS);
    return counts && counts->way.oom_kills.value > 0;
}

bool evidence_stopped_by_limit(const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct event *counts = on_route(evidence, EVENT_SENTINEL, ROUTE_PROCESS);
    return trial->expect.limit == LIMIT_MEMORY && counts && counts->way.limit_hits.value > 0;
}

bool evidence_runner_alive(const struct evidence *evidence, long long launch)
{
    AUTO_BUFFER struct buffer token = {.limit = KIB};
    const struct launch *started = evidence_launch(evidence, launch);
    /* With nothing approved no runner starts, and the task coming back has to do. */
    if (started && started->talk && started->talk->approve == APPROVES_NOTHING) {
        const struct event *event = evidence_event(evidence, EVENT_PROMPTED, launch);
        return event && text_equal(event->prompted.prompt, started->talk->prompt);
    }
    return started && evidence_frames(evidence, launch, "alive", "-", &token) && token.size &&
           text_equal(started->token, buffer_text(&token));
}

bool evidence_runner_started(const struct evidence *evidence, long long launch)
{
    return evidence_runner_alive(evidence, launch) ||
           evidence_event(evidence, EVENT_RUNNER, launch);
}

bool evidence_trial_finished(const struct evidence *evidence, const struct staged_trial *trial)
{
    FOR_EACH (step, evidence->steps)
        if (!step->finished)
            return false;
    for (long long launch = 1; launch <= evidence_launches(evidence); launch++) {
        AUTO_BUFFER struct buffer ending = {.limit = KIB};
        if (!evidence_frames(evidence, launch, "exit", trial->values.tag, &ending) &&
            !evidence_of_trial(evidence, EVENT_RESULT, trial))
            return false;
    }
    return evidence->ending.how == ENDING_COMPLETE;
}

const char *evidence_excerpt(const struct evidence *evidence, const char *text, size_t limit)
{
    return arena_adopt(evidence->arena, text_excerpt(text, limit));
}

const char *evidence_mark(const struct evidence *evidence, const struct buffer *output,
                          const char *name)
{
    return arena_adopt(evidence->arena, mark_find(output, name));
}
