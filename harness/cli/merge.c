#include "harness/cli/verb.h"

#include "common/json.h"
#include "harness/cli/running.h"
#include "results/merge.h"

static const struct flag merge_flags[] = {
    {"out", "DIR", "a new or empty folder for the whole run", false},
    {NULL, NULL, NULL, false},
};

static int run(const json_t *options, struct error *err)
{
    AUTO_KEY EVP_PKEY *key = NULL;
    if (!get(options, "out"))
        return fail_input(err, "merge needs --out DIR, a new folder for the whole run");
    if (get(options, "key") && !(key = key_load(get_text(options, "key"), true, err)))
        return -1;
    json_auto_t *policy =
        merge_shards(get(options, "operands"), get_text(options, "out"), key, err);
    if (!policy)
        return -1;
    return conclude_run(get_text(options, "out"), &(struct ending){policy, false, key}, err);
}

const struct verb merge_verb = {
    .name = "merge",
    .operands = "DIR...",
    .least = 1,
    .most = SHARD_LIMIT,
    .summary =
        "Put the shards of a run back together. It refuses shards that are missing, doubled, "
        "unfinished, changed since they were signed, or of different plans or policies.",
    .flags = {merge_flags, key_flags},
    .run = run,
};
