/* What is reported beside the trials and is no proof: the inventory, the work checks, the start-up
 * time, the denial log, and what a sandbox does when something that it relies on is broken. */
#pragma once

#include "checkers/evidence.h"

/* Adds what one batch shows to a profile's "inventory", "work", "start_ms" and "log", and
 * for a profile with a fault, to its "refusal". */
void beside_take(json_t *profile_facts, const json_t *plan, const struct evidence *evidence);

/* If the batch has a denial log, notes for each trial's key whether the log names its target. */
void beside_note_logged(json_t *logged, const struct evidence *evidence);

/* The profile's "fail_open" list, or null. `facts` has every profile's, by id. */
json_t *beside_fail_open(const json_t *plan, const json_t *facts, const char *id);
