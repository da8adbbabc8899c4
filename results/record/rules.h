/* Whether the files that the user supplied are in force, as far as that shows from outside. */
#pragma once

#include "common/model/record.h"

/* Gives a result that has its command and measurements its rules. A boundary that is present does
 * not show whose rules it enforces, so a file that nothing speaks against gets no entry. */
void rules_check(struct arena *arena, const struct record *record, struct profile_result *result);
