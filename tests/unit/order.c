#include "harness/testbed/order.h"
#include "tests/support/plans.h"

Test(order, the_slowest_sandbox_comes_first)
{
    const struct plan *plan = plan_for("{'profile': ['bubblewrap/default', 'docker/default']}");
    struct profiles order = profiles_in_order(test_arena(), plan->profiles);
    cr_assert_eq(order.count, plan->profiles.count);
    assert_has(order.items[0]->id, "docker/");
    assert_lacks(order.items[order.count - 1]->id, "docker/");
}

Test(order, a_profile_opens_with_its_shared_launch_and_the_largest_batch)
{
    const struct plan *plan = plan_for("{'profile': ['docker/default']}");
    const struct profile *profile = plan->work.selected.items[0];
    struct batches order = batches_in_order(test_arena(), plan->work.batches, profile);
    FOR_EACH (batch, plan->work.batches)
        cr_assert_eq(CONTAINS(order, batch), batch->profile == profile);
    struct launch_groups groups = plan_launches(test_arena(), order, true);
    launches_put_in_order(groups);
    cr_assert_gt(groups.items[0]->count, 1);
    cr_assert_gt(groups.items[0]->items[0]->trials.count, 50);
}
