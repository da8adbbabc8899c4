/* A command of the program, and its options as data. */
#pragma once

#include "common/error.h"

#include <jansson.h>
#include <stdbool.h>

enum exit_status {
    EXIT_OK = 0,
    EXIT_REFUSED = 1,
    EXIT_USAGE = 2,
    EXIT_INCONCLUSIVE = 3,
    EXIT_BROKEN = 4,
};

struct flag {
    const char *name;  /* without the dashes */
    const char *value; /* what to call its value; null if it takes none */
    const char *help;
    bool repeats;
};

struct verb {
    const char *name;
    const char *operands; /* as shown in the usage line */
    int least, most;      /* how many operands */
    const char *summary;
    const struct flag *flags[4]; /* groups, each ending with a null name */
    /* `options` maps each given flag's name to true, its value, or its list of values, and
     * "operands" to the rest. Returns an exit status, or -1 with `err` set. */
    int (*run)(const json_t *options, struct error *err);
};

extern const struct verb merge_verb;
extern const struct verb run_verb, controls_verb, list_verb, explain_verb, doctor_verb, image_verb;
extern const struct verb report_verb, check_verb, diff_verb, rerun_verb, keygen_verb, verify_verb,
    new_verb;

extern const struct verb validate_verb, shell_verb;

/* options.c */
/* Returns the options as a new object, which has "help" if that was asked for; or null. */
json_t *parse_options(const struct verb *verb, int argc, char **argv, struct error *err);
void print_verb_help(const struct verb *verb);
const char *operand(const json_t *options, size_t index);
/* Leaves *number alone if the flag was not given. */
int option_number(const json_t *options, const char *name, int most, int *number,
                  struct error *err);
/* An input error unless `word` is one of the space-separated `choices`. */
int check_choice(const char *what, const char *word, const char *choices, struct error *err);

/* running.c: what the commands that start verifiers share. */
struct site;
extern const struct flag selection_flags[], key_flags[], site_flags[];
/* Checks --jobs, --accel and --connect. With a `site`, also opens it. */
int open_site(struct site *site, const char *data, const json_t *options, struct error *err);
/* Plans, runs, records and shows a selection, and scores it by `policy`. That decides the exit
 * status only if the options have "policy". Returns the status, or -1. */
int run_selection(const json_t *options, bool controls_only, const json_t *policy,
                  struct error *err);

/* compiling.c. Gives each of the plan's payloads that is C source its program, opening a site of
 * its own if there is any. Source that does not compile is an input error. */
int compile_payloads(json_t *plan, const char *data, const json_t *options, struct error *err);

/* reviewing.c */
struct review;
extern const struct flag review_flags[];
/* Fills a zeroed review by the review_flags. Unless it has its folder, that is the first operand.
 */
int open_review(struct review *review, const json_t *options, struct error *err);
int decision_status(const struct review *review);
/* Prints nothing if the list is empty. */
void print_sentences(const char *heading, const json_t *sentences);

/* diff.c. Compares a run with the one in `folder`, by the review_flags. Returns an exit status, or
 * -1. */
int show_changes(const struct review *before, const char *folder, const json_t *options,
                 struct error *err);
