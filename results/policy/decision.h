/* The answer for each profile: approve, reject or insufficient evidence, and why. */
#pragma once

#include "common/releases.h"

#define APPROVE "approve"
#define REJECT "reject"
#define INSUFFICIENT "insufficient evidence"

struct grounds {
    const json_t *plan, *policy;
    const json_t *record;        /* with its scores under this policy */
    const json_t *declarations;  /* may be null */
    const char *today;           /* YYYY-MM-DD, against which waivers expire */
    const struct release *dated; /* the run's, if it is to be held to the current one; or null */
};

/* A new object of profile id -> {"decision", "declared": points, "findings"}. A finding is
 * {"subject": a payload or a requirement, "effect", "what", "fix"}, and its effect is one of:
 *   rejects, lacks      it blocks approval
 *   waived, allowed     a breach that the policy lets pass
 *   accepted            not applicable, for a reason that the policy accepts
 *   costs               a breach that the policy does not ask about, which only costs points */
json_t *decisions_make(const struct grounds *grounds);

/* The worst decision. Calibration profiles count only if there are no others. */
const char *decision_overall(const json_t *decisions, const json_t *scores);
