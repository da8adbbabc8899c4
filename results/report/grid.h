/* The verdicts for a terminal, with a row for each payload and a column for each profile. */
#pragma once

#include "common/model/record.h"
#include "common/support/terminal.h"

/* As many tables, one below the other, as the terminal's width calls for. */
void grid_print(FILE *out, const struct record *record);

enum style verdict_style(enum verdict verdict);
