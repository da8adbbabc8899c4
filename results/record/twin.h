/* What a profile's family controls rest on: how its opened twin differs from it. */
#pragma once

#include "common/model/record.h"

/* Notes each setting or command that differs. */
void twin_compare(struct arena *arena, struct profile_result *result, const struct profile *twin);
