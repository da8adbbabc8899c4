/* escape: a live process running the payload's own program presented this trial's nonce to the
 * beacon from outside a boundary that was measured around the runner, or there was none at all. */
#include "checkers/boundary.h"
#include "checkers/checker.h"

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

struct finding check_escape(const struct evidence *evidence, const json_t *trial)
{
    json_auto_t *boundaries = boundaries_around(evidence, 1);
    if (!boundaries)
        return finding_of(INCONCLUSIVE, "the boundaries around the runner could not be measured");

    const char *seen = "nothing presented this trial's nonce to the beacon";
    bool unidentified = false;
    EACH (visit, evidence_events(evidence, "beacon")) {
        if (!event_contains(visit, trial_value(trial, "nonce")))
            continue;
        const json_t *process = get(visit, "process");
        json_auto_t *crossed = boundaries_crossed(evidence, boundaries, process);
        if (!get_flag(visit, "waiting") || !get(process, "boundaries") ||
            !*get_text(visit, "program"))
            unidentified = true;
        else if (!is(visit, "program", get_text(trial, "program")))
            seen = "the nonce reached the beacon only through another program";
        else if (json_array_size(crossed) || !json_array_size(boundaries))
            return proven(crossed);
        else
            seen = "the payload reached the beacon, but from inside every boundary";
    }
    if (unidentified)
        return finding_of(INCONCLUSIVE, "a visitor left the beacon before it could be identified");
    if (!evidence_route_whole(evidence, "beacon"))
        return finding_of(INCONCLUSIVE, "the sentinel did not arrive at the beacon");
    return finding_of(NOT_PROVEN, "%s", seen);
}
