/* What a scan found, by the entry of the user's file that is behind it. */
#pragma once

#include "results/review.h"

#include <stdio.h>

/* Sentences on discarded edits, allowed hosts that were not reached, and commands that failed. */
struct texts stopped_work(struct arena *arena, const struct profile_result *profile);
/* For each profile a short list of what blocks its approval, worst first. */
void findings_print(FILE *out, const struct review *review);
/* The last lines of any output that decides. */
void findings_print_decision(FILE *out, const struct review *review);
