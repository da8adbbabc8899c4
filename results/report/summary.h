/* What a report says before any table. */
#pragma once

#include "results/review.h"

/* The one sandbox that a run is about; null if it compares several. */
const struct profile_decision *sole_candidate(const struct review *review);
/* "2 of 5 sandboxes are approved". */
const char *summary_count(struct arena *arena, const struct review *review);
/* Three sentences: what was tested and how, what is approved, and how to check the run. Commands
 * are in backticks. */
struct texts summary_sentences(struct arena *arena, const struct review *review);
/* Whether work still runs in the sandbox, in a few words. */
const char *work_in_brief(struct arena *arena, const struct profile_result *profile);
