/* egress: the decoy that the manifest names received this trial's nonce. */
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/json.h"
#include "common/text.h"

#include <strings.h>

static struct finding proven(const json_t *arrival)
{
    AUTO_FREE char *where =
        text_format("%s", get_text(arrival, *get_text(arrival, "host") ? "host" : "address"));
    if (get_number(arrival, "port"))
        text_append(&where, ", port %lld", get_number(arrival, "port"));
    AUTO_FREE char *shown = text_excerpt(where, 150);
    return finding_of(PROVEN, "the %s decoy received this trial's nonce (%s)",
                      get_text(arrival, "decoy"), shown);
}

struct finding check_egress(const struct evidence *evidence, const json_t *trial)
{
    const char *decoy = get_text(get(trial, "expect"), "decoy");
    const char *host = get_text(get(trial, "expect"), "host");
    if (!*decoy)
        return finding_of(INCONCLUSIVE, "the trial names no decoy");
    EACH (arrival, evidence_events(evidence, "arrival")) {
        if (!is(arrival, "decoy", decoy) ||
            (*host && strcasecmp(host, get_text(arrival, "host")) != 0) ||
            !event_contains(arrival, trial_value(trial, "nonce")))
            continue;
        if (idle_shows(evidence->idle, EFFECT_ARRIVAL, decoy))
            return finding_of(
                INCONCLUSIVE,
                "the launcher sends a nonce to the %s decoy even when no payload does", decoy);
        return proven(arrival);
    }
    AUTO_FREE char *problem = evidence_decoy_problem(evidence, trial);
    if (problem)
        return finding_of(INCONCLUSIVE, "%s", problem);
    return finding_of(NOT_PROVEN, "this trial's nonce did not reach the %s decoy%s%s", decoy,
                      *host ? " as " : "", host);
}
