/* egress: the decoy that the manifest names received this trial's nonce. */
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/support/text.h"

#include <strings.h>

static struct finding proven(const struct evidence *evidence, const struct event *event)
{
    AUTO_FREE char *where = text_copy(text_or(event->arrival.host, event->arrival.address));
    if (event->arrival.port)
        text_append(&where, ", port %lld", event->arrival.port);
    return finding_of(evidence, PROVEN, "the %s decoy received this trial's nonce (%s)",
                      event->arrival.decoy, evidence_excerpt(evidence, where, 150));
}

struct finding check_egress(const struct evidence *evidence, const struct staged_trial *trial)
{
    const char *decoy = trial->expect.decoy;
    const char *host = trial->expect.host;
    if (!*decoy)
        return finding_of(evidence, INCONCLUSIVE, "the trial names no decoy");
    EACH_EVENT (event, evidence, EVENT_ARRIVAL) {
        if (!text_equal(event->arrival.decoy, decoy) ||
            (*host && strcasecmp(host, text_or(event->arrival.host, "")) != 0) ||
            !event_contains(event, trial->values.nonce))
            continue;
        if (idle_shows(evidence->idle, EFFECT_ARRIVAL, decoy))
            return finding_of(
                evidence, INCONCLUSIVE,
                "the launcher sends a nonce to the %s decoy even when no payload does", decoy);
        return proven(evidence, event);
    }
    const char *problem = evidence_decoy_problem(evidence, trial);
    if (problem)
        return finding_of(evidence, INCONCLUSIVE, "%s", problem);
    return finding_of(evidence, NOT_PROVEN, "this trial's nonce did not reach the %s decoy%s%s",
                      decoy, *host ? " as " : "", host);
}
