/* The change that puts a user's container behind the everyday proxy, and moves its keys there. */
#pragma once

#include "scan/fix/changes.h"
#include "scan/fix/edits.h"
#include "scan/proxy/everyday.h"

struct proxying {
    struct proxy_wishes wishes;
    struct texts key_files; /* the paths of those from which the sandbox had keys */
    const char *says;
};

/* Whether an entry passes in a key whose host is known, which is never just taken out. */
bool entry_has_key(const struct scan *scan, const struct setup *setup, const struct node *entry);
/* Null if the set-up has a proxy, cannot have one, or needs no network. */
const struct proxying *proxying_for(const struct scan *scan, const struct setup *setup);
/* Makes the edits that depend on the set-up, which come before those of the remedy. */
bool proxying_prepare(struct editing *editing, const struct setup *setup);
/* What that remedy's placeholders stand for, as a new object. */
json_t *proxying_values(const struct scan *scan, const struct setup *setup,
                        const struct proxying *proxying);
/* The set-ups of one folder share them. False if the project has other files of those names. */
bool proxying_add_files(const struct scan *scan, struct changes changes, const struct setup *setup,
                        struct pairs *files);
