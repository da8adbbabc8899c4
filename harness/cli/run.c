#include "harness/cli/verb.h"

#include "results/policy/policy.h"

const struct flag run_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", INTO(out)},
    {"repeat", "N", "run every trial N times", INTO(repeat), .most = REPEAT_LIMIT},
    {"isolate", NULL, "give every trial a verifier of its own", INTO(isolate)},
    {"resume", NULL, "finish the run in --out, which had the same options", INTO(resume)},
    {"shard", "K/N", "run only share K of N, for `sandsieve merge`", INTO(shard)},
    {"policy", "NAME|FILE", "score and decide by this policy; a breach that it forbids fails",
     INTO(policy)},
    {0},
};

static int run(const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const struct policy *policy =
        policy_load(&arena, request->policy ? request->policy : DEFAULT_POLICY, err);
    return policy ? run_selection(request, false, policy, err) : -1;
}

const struct verb run_verb = {
    .name = "run",
    .operands = "",
    .summary = "Run payloads in sandboxes, and show what got through. Without --profile or --wrap, "
               "the sandboxes are none/user and the default and hardened profiles of bubblewrap "
               "and Docker.",
    .flags = {selection_flags, project_flags, run_flags, uplink_flags, key_flags, testbed_flags},
    .run = run,
};
