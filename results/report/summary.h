/* What a report says before any table. */
#pragma once

#include "results/review.h"

/* Profiles that are open on purpose count only if there are no others. */
struct decisions candidates_of(struct arena *arena, const struct review *review);
/* The one sandbox that a run is about; null if it compares several. */
const struct profile_decision *sole_candidate(const struct review *review);
/* "2 of 5 sandboxes are approved". */
const char *summary_count(struct arena *arena, const struct review *review);
/* Three sentences: what was tested and how, what is approved, and how to check the run. Commands
 * are in backticks. */
struct texts summary_sentences(struct arena *arena, const struct review *review);
/* Whether work still runs in the sandbox, in a few words. */
const char *work_in_brief(struct arena *arena, const struct profile_result *profile);
/* A sentence with that for each sandbox that is approved. */
struct texts work_of_approved(struct arena *arena, const struct review *review);
/* What a scanned set-up leaves open by design, though no payload shows it. */
struct texts cautions_of(const struct column *column);
/* A scan's project and its commit. */
const char *project_in_words(struct arena *arena, const struct review *review);
