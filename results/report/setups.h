/* The set-ups that a scan found, for a terminal. sheets.h has them as a table. */
#pragma once

#include "common/model/record.h"

#include <stdio.h>

/* Each with what became of it, and how to get past one that blocks approval. */
void setups_print(FILE *out, const struct record *record);
