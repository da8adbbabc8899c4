/* How an agent's approvals behave, and what its own log shows of them, in words. */
#pragma once

#include "common/model/record.h"

#include <stdio.h>

/* Empty if the profile showed nothing. */
const char *approvals_in_words(struct arena *arena, const struct profile_result *profile);
void approvals_print(FILE *out, const struct record *record);
