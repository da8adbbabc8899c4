/* The parts of the HTML report. */
#pragma once

#include "results/report/matrix.h"

#include <stdio.h>

/* Prints `markup` with each %s replaced by the next argument as text. It knows no other %. */
void html(FILE *out, const char *markup, ...) PRINTF_LIKE(2);
/* Prints the suite's own words between two pieces of markup. What they have in backticks is code.
 */
void html_prose(FILE *out, const char *before, const char *text, const char *after);
void html_decision(FILE *out, const char *decision);

/* cards.c: each sandbox's picture and findings. */
void cards_write(FILE *out, const struct review *review);

/* heatmap.c: the map's filters and its table. */
void heatmap_write(FILE *out, const struct review *review, const struct matrix *matrix,
                   bool has_panels);

/* panels.c: each cell's story. Null with an error. */
struct panels *panels_make(struct arena *arena, const struct review *review,
                           const struct matrix *matrix, struct error *err);
int panels_write(FILE *out, const struct panels *panels, struct error *err);
