#include "harness/cli/verb.h"

#include "results/policy/policy.h"

static const struct flag controls_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", false},
    {NULL, NULL, NULL, false},
};

static int run(const json_t *options, struct error *err)
{
    json_auto_t *policy = policy_load(DEFAULT_POLICY, err);
    return policy ? run_selection(options, true, policy, err) : -1;
}

const struct verb controls_verb = {
    .name = "controls",
    .operands = "",
    .summary = "Run only the controls, and show which proof types are enabled. With a profile, its "
               "liveness and family controls run too.",
    .flags = {selection_flags, controls_flags, key_flags, site_flags},
    .run = run,
};
