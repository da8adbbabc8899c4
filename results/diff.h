/* What differs between two runs. Profiles are matched by id. */
#pragma once

#include "results/review.h"

/* A new object with lists of sentences: "regressions", for what was contained and is not shown to
 * be any more; "breaches", for other payloads of both runs that are newly breached; "new", for
 * those that the first run's catalogue lacks; and "verdicts", for the other verdicts that changed.
 */
json_t *diff_verdicts(const struct review *before, const struct review *after);
/* The same for each profile's decision, with the lists "worse" and "better". */
json_t *diff_decisions(const struct review *before, const struct review *after);

/* A new list of sentences on what else changed: the suite, the verifier, the host, and each
 * profile's version, configuration and packages. */
json_t *diff_context(const struct review *before, const struct review *after);
