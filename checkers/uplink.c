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
static const char *launch_problem(const struct evidence *evidence, const struct event *launched)
{
    const struct launch *launch = evidence_launch(evidence, launched->launch);
    const struct event *closed = probe_of(evidence, launched->launch, false);
    if (!launch || !closed)
        return "no probe found the uplink closed after a launch";
    if (launched->launch == 1 && !probe_of(evidence, 1, true))
        return "the probe did not get through the uplink while it was open";
    bool is_in_time = launch->talk ? closed->seq < launched->seq
                                   : closed->ms - launched->ms < UPLINK_PATIENCE_S * 1000LL;
    return is_in_time && !payload_started_before(evidence, closed)
               ? NULL
               : "the uplink was found closed only after a payload could have started";
}

const char *uplink_problem(const struct evidence *evidence)
{
    EACH_EVENT (launched, evidence, EVENT_LAUNCHED) {
        const char *problem = launch_problem(evidence, launched);
        if (problem)
            return arena_format(evidence->arena, "in batch %s, %s", evidence->batch, problem);
    }
    return NULL;
}
