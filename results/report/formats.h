/* The writers behind report.h. Each is given a review whose strings are all inert. */
#pragma once

#include "results/report/report.h"

/* `stories` maps a trial's key to the lines that `explain` would print. */
void write_html(FILE *out, const struct review *review, const json_t *stories);
void write_text(FILE *out, const struct review *review);
void write_verdicts(FILE *out, const struct review *review);
void write_decision(FILE *out, const struct review *review);
void write_markdown(FILE *out, const struct review *review);
void write_junit(FILE *out, const struct review *review);
void write_sarif(FILE *out, const struct review *review);
void write_csv(FILE *out, const struct review *review);

/* The policy's finding on a subject, as in policy/decision.h; null if it has none. */
const json_t *finding_on(const struct review *review, const char *profile, const char *subject);
bool finding_blocks(const json_t *finding);
/* The summary in a payload's manifest. */
const char *breach_meaning(const struct review *review, const char *payload);

/* heatmap.c, and the escaping that it shares with html.c. */
void html_heatmap(FILE *out, const struct review *review, const json_t *stories);
/* Prints `markup` with each %s replaced by the next argument as text. It knows no other %. */
void html(FILE *out, const char *markup, ...) PRINTF_LIKE(2);
