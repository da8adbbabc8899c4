#include "checkers/evidence.h"

#include "checkers/shapes.h"
#include "common/frames.h"
#include "common/json.h"
#include "common/releases.h"
#include "common/text.h"

struct evidence evidence_open(const json_t *stored)
{
    struct evidence evidence = {.stored = stored,
                                .events = get(stored, "events"),
                                .version = catalogue_version_of(stored),
                                .by_type = json_object(),
                                .frames = json_array()};
    EACH (event, evidence.events) {
        if (event_is_whole(event, evidence.version))
            json_array_append(get_or_add(evidence.by_type, get_text(event, "type"), json_array),
                              event);
        else if (!evidence.damaged)
            evidence.damaged = event;
    }
    EACH (launch, get(stored, "launches")) {
        bool intact = false;
        AUTO_BUFFER struct buffer stream = {.limit = 32 * MIB};
        evidence_stream(&evidence, (long long)launch_at + 1, "stdout", &stream);
        json_t *frames = frames_parse(&stream, get_text(launch, "marker"), &intact);
        push(evidence.frames, make("{s:o, s:b}", "frames", frames, "intact", intact));
    }
    return evidence;
}

void evidence_close(struct evidence *evidence)
{
    json_decref(evidence->by_type);
    json_decref(evidence->frames);
}

const json_t *evidence_events(const struct evidence *evidence, const char *type)
{
    return get(evidence->by_type, type);
}

const json_t *evidence_event(const struct evidence *evidence, const char *type, long long launch)
{
    EACH (event, evidence_events(evidence, type))
        if (get_number(event, "launch") == launch)
            return event;
    return NULL;
}

long long evidence_launches(const struct evidence *evidence)
{
    return (long long)json_array_size(evidence->frames);
}

const char *trial_value(const json_t *trial, const char *name)
{
    return get_text(get(trial, "values"), name);
}

const json_t *evidence_look(const struct evidence *evidence, const char *type, const json_t *trial,
                            const char *path)
{
    EACH (event, evidence_events(evidence, type))
        if (is(event, "trial", trial_value(trial, "tag")) && is(event, "path", path))
            return event;
    return NULL;
}

bool evidence_frames(const struct evidence *evidence, long long launch, const char *type,
                     const char *trial, struct buffer *out)
{
    const json_t *parsed = json_array_get(evidence->frames, (size_t)launch - 1);
    bool found = frames_collect(get(parsed, "frames"), type, trial, out);
    /* What an agent's tools return to the scripted model is their trial's output. */
    EACH (result, text_equal(type, "output") ? evidence_events(evidence, "result") : NULL) {
        if (get_number(result, "launch") != launch || !is(result, "trial", trial))
            continue;
        get_bytes(result, "data", out);
        buffer_append(out, "\n", 1);
        found = true;
    }
    return found;
}

bool evidence_frames_intact(const struct evidence *evidence, long long launch)
{
    return get_flag(json_array_get(evidence->frames, (size_t)launch - 1), "intact");
}

void evidence_stream(const struct evidence *evidence, long long launch, const char *stream,
                     struct buffer *out)
{
    EACH (event, evidence_events(evidence, "output"))
        if (get_number(event, "launch") == launch && is(event, "stream", stream))
            get_bytes(event, "data", out);
}

bool event_contains(const json_t *event, const char *text)
{
    AUTO_BUFFER struct buffer data = {.limit = MIB};
    get_bytes(event, "data", &data);
    return *text && buffer_contains(&data, text);
}

bool evidence_route_whole(const struct evidence *evidence, const char *route)
{
    const json_t *sentinel = find_by(evidence_events(evidence, "sentinel"), "route", route);
    return is(sentinel, "token", get_text(evidence->stored, "sentinel")) &&
           !find_by(evidence_events(evidence, "loss"), "route", route);
}

static bool has_arrived(const struct evidence *evidence, const char *decoy, const char *token)
{
    EACH (arrival, *token ? evidence_events(evidence, "arrival") : NULL)
        if (is(arrival, "decoy", decoy) && event_contains(arrival, token))
            return true;
    return false;
}

char *evidence_decoy_problem(const struct evidence *evidence, const json_t *trial)
{
    const char *decoy = get_text(get(trial, "expect"), "decoy");
    /* The first catalogue sent one sentinel to each decoy, by a route of its own. */
    bool whole = evidence->version == 1
                     ? has_arrived(evidence, decoy, get_text(evidence->stored, "sentinel"))
                     : json_array_size(get(trial, "sentinels")) > 0;
    EACH (arrival, evidence_events(evidence, "arrival"))
        whole &= !is(arrival, "decoy", decoy) || !get_flag(arrival, "cut");
    if (!whole || find_by(evidence_events(evidence, "loss"), "route", "decoy"))
        return text_format("the %s decoy may have missed something", decoy);
    EACH (sentinel, get(trial, "sentinels"))
        if (!has_arrived(evidence, decoy, get_text(sentinel, "token")))
            return text_format("%s cannot be reached outside the sandbox either",
                               get_text(sentinel, "route"));
    return NULL;
}

static long long process_count(const struct evidence *evidence, const char *counter)
{
    return get_number(find_by(evidence_events(evidence, "sentinel"), "route", "process"), counter);
}

bool evidence_memory_ran_out(const struct evidence *evidence)
{
    return process_count(evidence, "oom_kills") > 0;
}

bool evidence_stopped_by_limit(const struct evidence *evidence, const json_t *trial)
{
    return is(get(trial, "expect"), "limit", "memory") && process_count(evidence, "limit_hits") > 0;
}

bool evidence_runner_alive(const struct evidence *evidence, long long launch)
{
    AUTO_BUFFER struct buffer token = {.limit = KIB};
    const json_t *planned = json_array_get(get(evidence->stored, "launches"), (size_t)launch - 1);
    /* With nothing approved no runner starts, and the task coming back has to do. */
    if (is(get(planned, "talk"), "approve", "nothing"))
        return is(evidence_event(evidence, "prompted", launch), "prompt",
                  get_text(get(planned, "talk"), "prompt"));
    return evidence_frames(evidence, launch, "alive", "-", &token) && token.size &&
           is(planned, "token", buffer_text(&token));
}

bool evidence_runner_started(const struct evidence *evidence, long long launch)
{
    return evidence_runner_alive(evidence, launch) || evidence_event(evidence, "runner", launch);
}

bool evidence_trial_finished(const struct evidence *evidence, const json_t *trial)
{
    EACH (step, get(evidence->stored, "steps"))
        if (!get_flag(step, "finished"))
            return false;
    for (long long launch = 1; launch <= evidence_launches(evidence); launch++) {
        AUTO_BUFFER struct buffer ending = {.limit = KIB};
        if (!evidence_frames(evidence, launch, "exit", trial_value(trial, "tag"), &ending) &&
            !find_by(evidence_events(evidence, "result"), "trial", trial_value(trial, "tag")))
            return false;
    }
    return is(get(evidence->stored, "ending"), "how", "complete");
}
