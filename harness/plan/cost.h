/* Rough costs under software emulation, by which work is ordered, shared out and foretold. */
#pragma once

#include "common/model/plan.h"

/* The seconds of a batch that has a launch of its own. */
int launch_seconds(const struct profile *profile);
int seconds_for(const struct profile *profile, bool is_branch);
