/* Gates, points and ranks. They depend on the record and the policy alone, so that `verify` can
 * compute them again on any day. */
#pragma once

#include "results/policy/cells.h"

/* Replaces the record's scores. The columns were made with this policy. */
void scores_make(struct arena *arena, struct record *record, const struct plan *plan,
                 struct columns columns, const struct policy *policy);

/* `weight` times `part` out of `whole`, in tenths of a point, rounded down. */
long long tenths_of(long long weight, long long part, long long whole);
