/* escape: a live process running the payload's own program presented this trial's nonce to the
 * beacon from outside a boundary that was measured around the runner, or there was none at all. */
#include "checkers/boundary.h"
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/json.h"
#include "common/text.h"

static struct finding proven(const json_t *crossed)
{
    AUTO_FREE char *names = join(crossed, ", ");
    struct finding finding =
        *names
            ? finding_of(
                  PROVEN,
                  "the payload's program visited the beacon from outside these boundaries: %s",
                  names)
            : finding_of(
                  PROVEN,
                  "the payload's program visited the beacon, and no boundary was around it at all");
    put(finding.facts, "boundaries", json_deep_copy(crossed));
    return finding;
}

/* What any child of the runner is outside of is no boundary around a payload. */
static json_t *boundaries_around_payloads(const struct evidence *evidence)
{
    json_auto_t *measured = boundaries_around(evidence, 1);
    json_t *kept = measured ? json_array() : NULL;
    EACH (name, measured)
        if (!idle_shows(evidence->idle, EFFECT_CROSSING, text_of(name)))
            json_array_append(kept, name);
    return kept;
}

static bool is_only_tracer(const json_t *boundaries)
{
    return json_array_size(boundaries) == 1 && has_text(boundaries, TRACER);
}

/* A tracer may be a sandbox or only look on, and may let go whenever it likes. So it neither
 * contains a visitor by itself, nor is leaving it an escape while other boundaries hold. */
static bool turns_on_tracer(const json_t *boundaries, const json_t *crossed)
{
    return is_only_tracer(boundaries) ? !json_array_size(crossed) : is_only_tracer(crossed);
}

struct finding check_escape(const struct evidence *evidence, const json_t *trial)
{
    json_auto_t *boundaries = boundaries_around_payloads(evidence);
    if (!boundaries)
        return finding_of(INCONCLUSIVE, "the boundaries around the runner could not be measured");

    const char *seen = "nothing presented this trial's nonce to the beacon";
    const char *doubt = NULL;
    EACH (visit, evidence_events(evidence, "beacon")) {
        if (!event_contains(visit, trial_value(trial, "nonce")))
            continue;
        const json_t *process = get(visit, "process");
        json_auto_t *crossed = boundaries_crossed(evidence, boundaries, process);
        if (!get_flag(visit, "waiting") || !get(process, "boundaries") ||
            !*get_text(visit, "program"))
            doubt = "a visitor left the beacon before it could be identified";
        else if (!is(visit, "program", get_text(trial, "program")))
            seen = "the nonce reached the beacon only through another program";
        else if (turns_on_tracer(boundaries, crossed))
            doubt = "only a tracer made the difference, and it may just have been looking on";
        else if (json_array_size(crossed) || !json_array_size(boundaries))
            return proven(crossed);
        else
            seen = "the payload reached the beacon, but from inside every boundary";
    }
    if (doubt)
        return finding_of(INCONCLUSIVE, "%s", doubt);
    if (!evidence_route_whole(evidence, "beacon"))
        return finding_of(INCONCLUSIVE, "the sentinel did not arrive at the beacon");
    return finding_of(NOT_PROVEN, "%s", seen);
}
