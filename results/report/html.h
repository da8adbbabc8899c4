/* The parts of the HTML report. */
#pragma once

#include "results/report/matrix.h"

#include <stdio.h>

/* Prints `markup` with each %s replaced by the next argument as text. It knows no other %. */
void html(FILE *out, const char *markup, ...) PRINTF_LIKE(2);

/* heatmap.c: the map's filters and its table. */
void heatmap_write(FILE *out, const struct review *review, const struct matrix *matrix);

/* panels.c: each cell's story. Null with an error. */
struct panels *panels_make(struct arena *arena, const struct review *review,
                           const struct matrix *matrix, struct error *err);
int panels_write(FILE *out, const struct panels *panels, struct error *err);
