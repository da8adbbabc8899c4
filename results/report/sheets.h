/* What the reports for people have in common, as plain tables that each format draws in its own
 * way. A sheet's texts are not yet printable, and one without rows is not shown. */
#pragma once

#include "results/review.h"

#define SCORE_NOTE                                                                                 \
    "A profile that fails a gate has no score. Possible is the most that it could earn by "        \
    "measurement. Declared points are someone's word, and are not part of the score."

struct sheet {
    struct arena *arena;
    const char *title, *note; /* in the suite's own words */
    struct texts columns;
    ARRAY(struct texts *) rows;
    bool is_wordy; /* its cells are sentences, so where there is little room each row is a list */
};

struct sheets {
    struct sheet **items;
    size_t count;
};

/* A report that is no more than this. */
struct leaflet {
    const char *title;
    struct texts sentences; /* with code in backticks */
    struct sheets sheets;
};

/* What to choose. There are none unless the run compares several products. */
struct sheets sheets_of_choices(struct arena *arena, const struct review *review);
/* The profiles of one group of scores, best first. */
struct sheet *sheet_ranking(struct arena *arena, const struct review *review, enum group group);
/* What a scan found, tested or not. */
struct sheet *sheet_setups(struct arena *arena, const struct review *review);
struct sheet *sheet_not_run(struct arena *arena, const struct review *review);
struct sheet *sheet_submissions(struct arena *arena, const struct review *review);
struct sheet *sheet_versions(struct arena *arena, const struct review *review);
struct sheet *sheet_openings(struct arena *arena, const struct review *review);
struct sheet *sheet_words(struct arena *arena);
struct sheet *sheet_remarks(struct arena *arena, const struct review *review);
/* These three have a row for each of the record's profiles, in its order. */
struct sheet *sheet_categories(struct arena *arena, const struct review *review);
struct sheet *sheet_counts(struct arena *arena, const struct review *review);
struct sheet *sheet_work(struct arena *arena, const struct review *review);
/* What was tested, and whether the controls passed. */
struct sheets sheets_of_method(struct arena *arena, const struct review *review);
/* Those, and the other sheets that come after the results: declarations, files and so on. */
struct sheets sheets_of_background(struct arena *arena, const struct review *review);

/* Whether its cells are in the suite's own words, with code in backticks. */
bool column_is_prose(const char *column);
/* "Host isolation" for "host". */
const char *category_title(const char *category);
double points_of(long long tenths);
/* The boundaries that were measured, or why there are none to name. */
const char *boundaries_in_words(struct arena *arena, const struct profile_result *profile);

/* `columns` has | between its names. */
struct sheet *sheet_new(struct arena *arena, const char *title, const char *note,
                        const char *columns);
/* Adds a row that has only its first cell so far. */
struct texts *sheet_start_row(struct sheet *sheet, const char *first);
/* Takes one string for each of the sheet's columns, and copies none. */
void sheet_row(struct sheet *sheet, const char *first, ...);
