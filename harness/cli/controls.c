#include "harness/cli/verb.h"

#include "harness/cli/running.h"
#include "results/policy/policy.h"

static const struct flag controls_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", INTO(out)},
    {0},
};

static int run(const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct run_order order;
    if (order_from(&arena, request, DEFAULT_POLICY, &order, err) < 0)
        return -1;
    order.subject.how.controls_only = true;
    return run_ordered(&order, err);
}

const struct verb controls_verb = {
    .name = "controls",
    .operands = "",
    .summary = "Run only the controls, and show which proof types are enabled. With a profile, its "
               "liveness and family controls run too.",
    .flags = {sandbox_flags, selection_flags, controls_flags, uplink_flags, key_flags,
              testbed_flags},
    .run = run,
};
