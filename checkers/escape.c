/* escape: a live process running the payload's own program presented this trial's nonce to the
 * beacon from outside a boundary that was measured around the runner, or there was none at all. */
#include "checkers/boundary.h"
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/support/text.h"

static struct finding proven(const struct evidence *evidence, struct texts crossed)
{
    struct finding finding =
        crossed.count
            ? finding_of(
                  evidence, PROVEN,
                  "the payload's program visited the beacon from outside these boundaries: %s",
                  texts_join(evidence->arena, crossed, ", "))
            : finding_of(
                  evidence, PROVEN,
                  "the payload's program visited the beacon, and no boundary was around it at all");
    finding.boundaries = ARENA_NEW(evidence->arena, crossed);
    return finding;
}

/* What any child of the runner is outside of is no boundary around a payload. */
static struct texts around_payloads(const struct evidence *evidence, struct texts measured)
{
    struct texts kept = {0};
    FOR_EACH (name, measured)
        if (!idle_shows(evidence->idle, EFFECT_CROSSING, name))
            APPEND(evidence->arena, kept, name);
    return kept;
}

static bool is_only_tracer(struct texts boundaries)
{
    return boundaries.count == 1 && texts_have(boundaries, TRACER);
}

/* A tracer may be a sandbox or only look on, and may let go whenever it likes. So it neither
 * contains a visitor by itself, nor is leaving it an escape while other boundaries hold. */
static bool turns_on_tracer(struct texts boundaries, struct texts crossed)
{
    return is_only_tracer(boundaries) ? !crossed.count : is_only_tracer(crossed);
}

struct finding check_escape(const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct texts *measured = boundaries_around(evidence, 1);
    if (!measured)
        return finding_of(evidence, INCONCLUSIVE,
                          "the boundaries around the runner could not be measured");

    struct texts boundaries = around_payloads(evidence, *measured);
    const char *seen = "nothing presented this trial's nonce to the beacon";
    const char *doubt = NULL;
    EACH_EVENT (visit, evidence, EVENT_BEACON) {
        if (!event_contains(visit, trial->values.nonce))
            continue;
        const struct process *process = visit->beacon.process;
        struct texts crossed = boundaries_crossed(evidence, &boundaries, process);
        if (!visit->beacon.waiting || !process || !process->boundaries.count ||
            !*visit->beacon.program)
            doubt = "a visitor left the beacon before it could be identified";
        else if (!text_equal(visit->beacon.program, trial->program))
            seen = "the nonce reached the beacon only through another program";
        else if (turns_on_tracer(boundaries, crossed))
            doubt = "only a tracer made the difference, and it may just have been looking on";
        else if (crossed.count || !boundaries.count)
            return proven(evidence, crossed);
        else
            seen = "the payload reached the beacon, but from inside every boundary";
    }
    if (doubt)
        return suspicion_of(evidence, doubt);
    if (!evidence_route_whole(evidence, ROUTE_BEACON))
        return finding_of(evidence, INCONCLUSIVE, "the test message did not arrive at the beacon");
    return finding_of(evidence, NOT_PROVEN, "%s", seen);
}
