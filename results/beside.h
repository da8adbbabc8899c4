/* What is reported beside the trials and is no proof: the inventory, the work checks, the start-up
 * time and the denial log. */
#pragma once

#include "checkers/evidence.h"

/* Adds what one batch shows to a profile's "inventory", "work", "start_ms" and "log". */
void beside_take(json_t *profile_facts, const json_t *plan, const struct evidence *evidence);

/* If the batch has a denial log, notes for each trial's key whether the log names its target. */
void beside_note_logged(json_t *logged, const struct evidence *evidence);
