/* A review in each of the formats that people and their tools read. */
#pragma once

#include "results/review.h"

#include <stdio.h>

#define REPORT_FORMATS "text html page markdown counts junit sarif csv"
/* The reports of one format have this many bytes in common at their start. */
enum { REPORT_OPENING = 64 };

/* `format` is one of REPORT_FORMATS, or "verdicts" or "decision" for one half of the text alone. */
int report_write(FILE *out, const char *format, const struct review *review, struct error *err);
