/* What is reported beside the trials and is no proof: the sandbox's version and boundaries, the
 * inventory, the work checks, the start-up time, the denial log, and what a sandbox does when
 * something that it relies on is broken. */
#pragma once

#include "checkers/evidence.h"
#include "common/model/record.h"

/* Adds what one of its batches shows to a profile's measurements. */
void measurements_take(struct arena *arena, struct measurements *measured,
                       const struct profile *profile, const struct evidence *evidence);

/* Why a scanned set-up may not have been tested whole, by its files and by how it ran. */
struct texts measurements_left_out(struct arena *arena, const struct profile *profile,
                                   const struct measurements *measured);

/* If the batch has a denial log, notes whether it names each trial's target. `logged` has an item
 * for each trial of the plan. */
void measurements_note_logged(enum maybe *logged, const struct evidence *evidence);

/* What a sandbox did with a fault, by its measurements without it and with it. */
struct fault_result *measurements_of_fault(struct arena *arena, const char *fault,
                                           const struct measurements *whole,
                                           const struct measurements *broken);
