/* The changes to a user's files that might close a run's breaches. */
#pragma once

#include "results/review.h"
#include "scan/scan.h"

/* One breach, or one target of it. */
struct aim {
    const struct trial_result *trial;
    const struct exposure *exposure; /* may be null */
    const struct rule_result *rule;  /* if it is a rule that failed */
};

/* It applies a remedy, takes out an entry, spells a rule as its maker does, or replaces a
 * script. */
struct change {
    const struct setup *setup;
    const char *says;
    const struct remedy *remedy;
    const struct proxying *proxying; /* if that remedy is the proxy */
    const struct risk *risk;
    const struct profile_rule *respelt;
    const char *script; /* the name of an old copy.sh */
    ARRAY(struct aim *) aims;
};

struct changes {
    struct change **items;
    size_t count;
};

/* Adds those for one set-up, in the order in which they have to be applied. */
void changes_propose(const struct scan *scan, const struct setup *setup,
                     const struct review *review, struct changes *changes);
/* One for each old copy.sh, which has to go whatever is open. */
struct changes changes_required(const struct scan *scan);
/* Gives `files` the new text of each file that they touch, by its name. False if one of them cannot
 * be made in place. */
bool changes_apply(const struct scan *scan, struct changes changes, const char *copy_script,
                   struct pairs *files);
