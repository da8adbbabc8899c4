/* What the reports for people have in common, as plain tables that each format draws in its own
 * way. A sheet is {"title", "note", "columns", "rows"}; one without rows is not shown. Every
 * function returns a new reference. */
#pragma once

#include "results/review.h"

#define SCORE_NOTE                                                                                 \
    "A profile that fails a gate has no score. Possible is the most that it could earn by "        \
    "measurement. Declared points are someone's word, and are not part of the score."

/* The profiles of one group of scores, best first. */
json_t *sheet_ranking(const struct review *review, size_t group);
enum { RANKING_GROUPS = 3 };

json_t *sheet_not_run(const struct review *review);
json_t *sheet_findings(const struct review *review);
json_t *sheet_categories(const struct review *review);
json_t *sheet_work(const struct review *review);
/* An array of the sheets that come after the results: configurations, declarations and so on. */
json_t *sheets_of_background(const struct review *review);

/* A profile's findings, the blockers first. Those that say the same are one, with a list of
 * "subjects"; "label" names the effect for people. */
json_t *findings_grouped(const struct review *review, const char *profile);
/* A grouped finding's subjects in a few words, for the caller to free. */
char *subjects_in_brief(const json_t *finding);

/* "Host isolation" for "host". */
const char *category_title(const char *category);
/* payload -> category, for each payload that was tried. */
json_t *payloads_tried(const struct review *review);

/* For sheets.c and background.c. `columns` has | between its names. */
json_t *sheet_new(const char *title, const char *note, const char *columns);
/* Takes one string for each of the sheet's columns. */
void sheet_row(json_t *sheet, ...);
