/* The writers behind report.h. Each has a few functions through which every text of the review is
 * written: they make it printable, and then escape it for the format. */
#pragma once

#include "results/report/report.h"
#include "results/report/sheets.h"

/* Fails, before it writes anything, if a batch's evidence cannot be read. */
int write_html(FILE *out, const struct review *review, struct error *err);
/* The same without each trial's evidence and targets. It does not depend on the day. */
void write_page(FILE *out, const struct review *review);
void write_text(FILE *out, const struct review *review);
void write_verdicts(FILE *out, const struct review *review);
void write_decision(FILE *out, const struct review *review);
void write_markdown(FILE *out, const struct review *review);
void write_counts(FILE *out, const struct review *review);
void write_junit(FILE *out, const struct review *review);
void write_sarif(FILE *out, const struct review *review);
void write_csv(FILE *out, const struct review *review);

void write_html_leaflet(FILE *out, const struct leaflet *leaflet);
void write_markdown_leaflet(FILE *out, const struct leaflet *leaflet);
void write_text_leaflet(FILE *out, const struct leaflet *leaflet);
void write_csv_sheet(FILE *out, const struct sheet *sheet);
