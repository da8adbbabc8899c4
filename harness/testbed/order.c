#include "harness/testbed/order.h"

#include "harness/plan/cost.h"

/* A launch takes about as long as this many payloads. */
enum { LAUNCH_IN_TRIALS = 30 };

/* Puts the greatest first, and keeps the order of equals. */
#define SORT_BY(array, weight)                                                                     \
    for (size_t next = 1; next < (array).count; next++) {                                          \
        __auto_type moved = (array).items[next];                                                   \
        size_t at = next;                                                                          \
        for (; at > 0 && weight((array).items[at - 1]) < weight(moved); at--)                      \
            (array).items[at] = (array).items[at - 1];                                             \
        (array).items[at] = moved;                                                                 \
    }

static size_t batch_weight(const struct batch *batch)
{
    size_t weight = batch->trials.count;
    FOR_EACH (step, batch->trials.items[0]->payload->steps)
        weight += step_starts_sandbox(step) ? LAUNCH_IN_TRIALS : 0;
    return weight;
}

/* A scan learns from the work's launch whether its set-up starts at all. */
static int urgency(const struct batches *group)
{
    const struct batch *first = group->items[0];
    return first->profile->scanned && first->trials.items[0]->check ? 2 : group->count > 1;
}

struct profiles profiles_in_order(struct arena *arena, struct profiles profiles)
{
    struct profiles order = {0};
    FOR_EACH (profile, profiles)
        APPEND(arena, order, profile);
    SORT_BY(order, launch_seconds)
    return order;
}

struct batches batches_in_order(struct arena *arena, struct batches batches,
                                const struct profile *profile)
{
    struct batches order = {0};
    FOR_EACH (batch, batches)
        if (batch->profile == profile)
            APPEND(arena, order, batch);
    SORT_BY(order, batch_weight)
    return order;
}

void launches_put_in_order(struct launch_groups groups)
{
    SORT_BY(groups, urgency)
}
