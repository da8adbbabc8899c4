/* What trials exposed, as the reports for people show it. */
#pragma once

#include "results/report/sheets.h"

#include <stdio.h>

#define TARGETS_TITLE "What is exposed, worst first"
#define TARGETS_NOTE                                                                               \
    "A folder stands for all beneath it, unless it is open only in part. `sandsieve explain` "     \
    "lists every target."

/* The first few targets of each cell, for a terminal. */
void targets_print(FILE *out, const struct record *record);
/* The same as a sheet. */
struct sheet *sheet_targets(struct arena *arena, const struct review *review);
/* All that one trial exposed and did not cover, for a terminal. */
void targets_print_all(FILE *out, const struct finding *finding);
/* The first few of each cell, with all of them folded away. */
void targets_write_html(FILE *out, const struct review *review);
