/* Traces a breach to the entry of a scanned file that opened it. */
#pragma once

#include "common/model/record.h"

/* Null if no entry did. A null exposure stands for the breach as a whole. */
const struct cause *cause_of(const struct trial_result *trial, const struct exposure *exposure);
/* Gives a breach and each of its targets a file and a line, where there is one. */
void causes_attribute(struct trial_result *trial);
