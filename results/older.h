/* The rule for a run by an earlier release: it opens whole and shows its verdicts, but approves
 * nothing that rests on a payload which it lacks or which has since been corrected, or on a verdict
 * that today's checkers do not find in its evidence. Such a payload never holds, so scores, gates
 * and decisions need no rule of their own, and checkers know only today's evidence. */
#pragma once

#include "results/review.h"

#define OLDER_SCAN                                                                                 \
    "This scan is older: it does not list the set-ups that it found, and may have passed over "    \
    "some or read the wrong files, so it approves nothing."

/* Whether it is a scan from before scans listed their set-ups. */
bool older_is_unlisted_scan(const struct plan *plan);

/* Takes a review whose record was just derived. If its catalogue is older, this restores what the
 * run stored, marks the verdicts that approve nothing, and lists the payloads that it lacks. */
int older_apply(struct review *review, struct error *err);
