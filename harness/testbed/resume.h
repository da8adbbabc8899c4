/* Which evidence of an earlier start of the run is not kept. */
#pragma once

#include "common/model/evidence.h"

#include <jansson.h>

/* Why the evidence says nothing of its sandbox, so that its batch runs again; null if it stays. */
const char *why_run_again(const struct evidence *stored);

/* Puts the reasons for the attempts that were given up before the false starts of this answer. */
void add_earlier_attempts(json_t *answer, struct texts reasons);
