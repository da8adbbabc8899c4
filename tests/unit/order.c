#include "harness/testbed/order.h"
#include "tests/support/plans.h"

Test(order, has_every_batch_once_and_is_the_plans_for_one_job)
{
    struct batches planned =
        plan_for("{'profile': ['bubblewrap/default', 'docker/default']}")->work.batches;
    for (size_t jobs = 1; jobs < 100; jobs += 7) {
        struct batches order = in_running_order(test_arena(), planned, jobs);
        cr_assert_eq(order.count, planned.count);
        FOR_EACH (batch, planned)
            cr_assert(jobs == 1 ? order.items[batch_at] == batch : CONTAINS(order, batch));
    }
}

Test(order, opens_with_the_last_large_batch_and_closes_with_a_quick_one)
{
    struct batches order = in_running_order(
        test_arena(), plan_for("{'profile': ['docker/default']}")->work.batches, 2);
    assert_text(order.items[0]->profile->id, "docker/default");
    cr_assert_gt(order.items[0]->trials.count, 50);
    assert_text(order.items[order.count - 1]->profile->id, "none/user");
}
