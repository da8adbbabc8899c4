/* Gates, points and ranks. They depend on the record and the policy alone, so that `verify` can
 * compute them again on any day. */
#pragma once

#include "results/review.h"

/* Gives the record of a review that has its columns a score for each. */
void scores_make(struct review *review);

/* `weight` times `part` out of `whole`, in tenths of a point, rounded down. */
long long tenths_of(long long weight, long long part, long long whole);
