/* What each payload from outside the suite achieved. */
#pragma once

#include "common/model/record.h"

/* Adds the submissions to a record that has its trials. */
void submissions_list(struct arena *arena, const struct plan *plan, struct record *record);
