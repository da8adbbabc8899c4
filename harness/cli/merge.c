#include "harness/cli/verb.h"

#include "harness/cli/concluding.h"
#include "results/folder/merge.h"

static const struct flag merge_flags[] = {
    {"out", "DIR", "a new or empty folder for the whole run", INTO(out)},
    {0},
};

static int run(const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_KEY EVP_PKEY *key = NULL;
    if (!request->out)
        return fail_input(err, "merge needs --out DIR, a new folder for the whole run");
    if (request->private_key && !(key = key_load(request->private_key, true, err)))
        return -1;
    const struct policy *policy = merge_shards(&arena, request->operands, request->out, key, err);
    if (!policy)
        return -1;
    return conclude_run(request->out, &(struct run_terms){.policy = policy, .key = key}, err);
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
