/* The record as text for a terminal. */
#pragma once

#include "common/model/record.h"

#include <stdio.h>

/* What every report on this record has to say about its own limits. */
const char *scope_notice(const struct record *record);

/* Controls first, then the verdicts, then whatever was not demonstrated and why. */
void table_print(FILE *out, const struct record *record);
/* Only the controls, the rules, and the work that was stopped. */
void table_print_remarks(FILE *out, const struct record *record);
