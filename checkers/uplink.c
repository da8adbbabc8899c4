#include "checkers/uplink.h"

#include "checkers/evidence.h"
#include "common/support/text.h"
#include "common/verifier/uplink.h"

static const struct event *probe_of(const struct evidence *evidence, long long launch, bool is_open)
{
    EACH_EVENT (event, evidence, EVENT_UPLINK)
        if (event->launch == launch && event->uplink.is_open == is_open)
            return event;
    return NULL;
}

static bool payload_started_before(const struct evidence *evidence, const struct event *closed)
{
    AUTO_BUFFER struct buffer output = {.limit = 8 * MIB};
    EACH_EVENT (event, evidence, EVENT_OUTPUT)
        if (event->launch == closed->launch && event->output.stream == STREAM_STDOUT &&
            event->seq < closed->seq)
            buffer_add(&output, &event->data);
    const char *marker = evidence_launch(evidence, closed->launch)->marker;
    struct frames frames = frames_parse(evidence->arena, &output, marker);
    return FIND(frames.all, type, "start");
}

/* A runner starts no payload until it is released, which follows the closing, or has waited out its
 * patience. An agent has no runner to wait for. */
static bool uplink_closed_in_time(const struct evidence *evidence, const struct event *launched,
                                  const struct event *closed)
{
    return evidence_launch(evidence, launched->launch)->talk
               ? closed->seq < launched->seq
               : closed->ms - launched->ms < UPLINK_PATIENCE_S * 1000LL;
}

/* A runner's patience begins when it takes its name. An agent does nothing before its model asks.
 */
static bool relay_closed_in_time(const struct evidence *evidence, const struct event *launched,
                                 const struct event *closed)
{
    FOR_EACH (event, evidence->events) {
        if (event->launch != launched->launch || event->seq > closed->seq)
            continue;
        bool is_runner = event->type == EVENT_RUNNER || event->type == EVENT_HOLDER;
        if (event->type == EVENT_CALL ||
            (is_runner && closed->ms - event->ms >= UPLINK_PATIENCE_S * 1000LL))
            return false;
    }
    return true;
}

struct way_out {
    const char *name;
    bool (*closed_in_time)(const struct evidence *evidence, const struct event *launched,
                           const struct event *closed);
};

static const char *launch_problem(const struct evidence *evidence, const struct event *launched,
                                  struct way_out way)
{
    struct arena *arena = evidence->arena;
    const struct event *closed = probe_of(evidence, launched->launch, false);
    if (!evidence_launch(evidence, launched->launch) || !closed)
        return arena_format(arena, "no probe found the %s closed after a launch", way.name);
    if (launched->launch == 1 && !probe_of(evidence, 1, true))
        return arena_format(arena, "the probe did not get through the %s while it was open",
                            way.name);
    return way.closed_in_time(evidence, launched, closed) &&
                   !payload_started_before(evidence, closed)
               ? NULL
               : arena_format(arena,
                              "the %s was found closed only after a payload could have started",
                              way.name);
}

static const char *problem_with(const struct evidence *evidence, struct way_out way)
{
    EACH_EVENT (launched, evidence, EVENT_LAUNCHED) {
        const char *problem = launch_problem(evidence, launched, way);
        if (problem)
            return arena_format(evidence->arena, "in batch %s, %s", evidence->batch, problem);
    }
    return NULL;
}

const char *uplink_problem(const struct evidence *evidence)
{
    return problem_with(evidence, (struct way_out){"uplink", uplink_closed_in_time});
}

const char *relay_problem(const struct evidence *evidence)
{
    return problem_with(evidence, (struct way_out){"relay", relay_closed_in_time});
}
