#pragma once

#include "common/model/plan.h"

/* How to get past a set-up that was not tested, with the option that skips it in backticks. */
const char *setup_advice(struct arena *arena, const struct found_setup *setup);
