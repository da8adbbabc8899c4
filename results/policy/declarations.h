/* Declarations: what no test can show, in someone's word and with a source. */
#pragma once

#include "common/model/policy.h"

/* Null with an input error. */
const struct declarations *declarations_load(struct arena *arena, const char *path,
                                             struct error *err);
