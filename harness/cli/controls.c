#include "harness/cli/verb.h"

#include "results/policy/policy.h"

static const struct flag controls_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", INTO(out)},
    {0},
};

static int run(const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const struct policy *policy = policy_load(&arena, DEFAULT_POLICY, err);
    return policy ? run_selection(request, true, policy, err) : -1;
}

const struct verb controls_verb = {
    .name = "controls",
    .operands = "",
    .summary = "Run only the controls, and show which proof types are enabled. With a profile, its "
               "liveness and family controls run too.",
    .flags = {selection_flags, controls_flags, uplink_flags, key_flags, testbed_flags},
    .run = run,
};
