/* A command of the program, and its options as data. */
#pragma once

#include "harness/cli/request.h"
#include "results/policy/decision.h"

enum exit_status {
    EXIT_OK = 0,
    EXIT_REFUSED = 1,
    EXIT_USAGE = 2,
    EXIT_INCONCLUSIVE = 3,
    EXIT_BROKEN = 4,
};

enum flag_kind {
    FLAG_SWITCH, /* takes no value */
    FLAG_TEXT,
    FLAG_LIST, /* may repeat */
    FLAG_NUMBER,
    FLAG_SHARD,
};

struct flag {
    const char *name;  /* without the dashes */
    const char *value; /* what to call its value; null for a switch */
    const char *help;
    size_t offset; /* of its member in struct request */
    enum flag_kind kind;
    long long most; /* of a number, which is at least 1 */
};

/* The member of struct request that a flag fills. Its type gives the flag's kind. */
/* clang-format off */
#define INTO(member) \
    .offset = offsetof(struct request, member), \
    .kind = _Generic(((struct request *)0)->member, bool: FLAG_SWITCH, const char *: FLAG_TEXT, \
                     struct texts: FLAG_LIST, long long: FLAG_NUMBER, \
                     struct shard_request: FLAG_SHARD)
/* clang-format on */

struct verb {
    const char *name;
    const char *operands; /* as shown in the usage line */
    size_t least, most;   /* how many operands */
    const char *summary;
    const struct flag *flags[7]; /* groups, each ending with a null name */
    /* Returns an exit status, or -1 with `err` set. */
    int (*run)(const struct request *request, struct error *err);
};

extern const struct verb scan_verb, fix_verb, run_verb, controls_verb, list_verb, explain_verb,
    report_verb, check_verb, diff_verb, merge_verb, rerun_verb, keygen_verb, verify_verb, new_verb,
    validate_verb, shell_verb, doctor_verb, image_verb;

/* options.c */
/* argv[0] is the verb's name. The request points into argv. Null with an input error. */
const struct request *parse_options(struct arena *arena, const struct verb *verb, int argc,
                                    char **argv, struct error *err);
void print_verb_help(const struct verb *verb);
/* The input error for a value that the flag of this name cannot take as its number. */
int fail_number(const char *name, long long most, const char *value, struct error *err);
/* An input error unless `word` is one of the space-separated `choices`. */
int check_choice(const char *what, const char *word, const char *choices, struct error *err);

/* selection.c */
extern const struct flag sandbox_flags[], selection_flags[], project_flags[], proxy_flags[];

/* run.c */
struct run_order;
extern const struct flag run_flags[], key_flags[];
/* Fills an order from the options that the commands which make a run share. `policy` scores the
 * run unless the request names one. */
int order_from(struct arena *arena, const struct request *request, const char *policy,
               struct run_order *order, struct error *err);

/* testbed.c: what the commands that start verifiers share. */
struct testbed;
extern const struct flag testbed_flags[];
const char *accelerator_for(const struct testbed_request *request);
int check_testbed_request(const struct testbed_request *request, struct error *err);
/* Makes that check too. */
int open_testbed(struct testbed *testbed, const char *data, const struct testbed_request *request,
                 struct error *err);

/* uplink.c */
struct uplink;
extern const struct flag uplink_flags[];
/* Fills a zeroed uplink, and its `hosts` as a plan has them, if one is asked for. `uri` is that of
 * --connect, or null. */
int take_uplink(struct arena *arena, const struct uplink_request *request, const char *uri,
                const struct selection *selection, struct uplink *uplink, struct texts *hosts,
                struct error *err);

/* online.c */
extern const struct flag online_flags[];
bool is_online(const struct scan_request *project);
/* Gives a stored scan's project the online_flags of this command. */
void take_online(struct scan_request *project, const struct scan_request *given);

/* compiling.c. Gives each of the selection's payloads and probes that is C source its program,
 * opening a testbed of its own if there is any. Source that does not compile is an input error. */
int compile_selection(struct arena *arena, struct selection *selection, const char *data,
                      const struct testbed_request *request, struct error *err);

/* reviewing.c */
struct review;
extern const struct flag review_flags[];
/* Gives a review the policy and whatever else the review_flags ask for. */
int take_terms(struct arena *arena, struct review *review, const struct review_request *request,
               struct error *err);
/* Fills a zeroed review of the run in `folder`, by the review_flags. */
int open_review(struct review *review, const char *folder, const struct review_request *request,
                struct error *err);
int decision_status(enum decision decision);
/* Prints nothing if there are none. */
void print_sentences(const char *heading, struct texts sentences);

/* diff.c. Compares a run with the one in `folder`, by the review_flags. Returns an exit status, or
 * -1. */
int show_changes(const struct review *before, const char *folder,
                 const struct review_request *request, struct error *err);
