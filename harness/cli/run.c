#include "harness/cli/verb.h"

#include "common/json.h"
#include "results/policy/policy.h"

static const struct flag run_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", false},
    {"repeat", "N", "run every trial N times", false},
    {"isolate", NULL, "give every trial a verifier of its own", false},
    {"resume", NULL, "finish the run in --out, which had the same options", false},
    {"shard", "K/N", "run only share K of N, for `sandsieve merge`", false},
    {"policy", "NAME|FILE", "score and decide by this policy; a breach that it forbids fails",
     false},
    {NULL, NULL, NULL, false},
};

static int run(const json_t *options, struct error *err)
{
    json_auto_t *policy =
        policy_load(get(options, "policy") ? get_text(options, "policy") : DEFAULT_POLICY, err);
    return policy ? run_selection(options, false, policy, err) : -1;
}

const struct verb run_verb = {
    .name = "run",
    .operands = "",
    .summary = "Run payloads in sandboxes, and show what got through. Without --profile or --wrap, "
               "the sandboxes are none/user and the default and hardened profiles of bubblewrap "
               "and Docker.",
    .flags = {selection_flags, run_flags, key_flags, site_flags},
    .run = run,
};
