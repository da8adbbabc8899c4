#include "harness/testbed/order.h"

enum { CLOSING_BATCHES_PER_JOB = 8, LARGE_BATCH = 20 };
/* Seconds, by what a batch's sandbox needs. */
enum { PLAIN = 3, NPM = 9, DAEMON = 13, INNER_VM = 21 };

int seconds_for(const struct batch *batch)
{
    const struct profile *profile = batch->profile;
    if (profile->vm.nested)
        return INNER_VM;
    if (profile->scripts[SCRIPT_SERVICES] || profile->agent)
        return DAEMON;
    return profile->npm.count ? NPM : PLAIN;
}

static bool is_quick(const struct batch *batch)
{
    FOR_EACH (step, batch->trials.items[0]->payload->steps)
        if (step->kind == STEP_LOOK)
            return false;
    return seconds_for(batch) == PLAIN && batch->trials.count < LARGE_BATCH;
}

static void move(struct batches batches, size_t from, size_t to)
{
    struct batch *moved = batches.items[from];
    for (; from < to; from++)
        batches.items[from] = batches.items[from + 1];
    for (; from > to; from--)
        batches.items[from] = batches.items[from - 1];
    batches.items[to] = moved;
}

struct batches in_running_order(struct arena *arena, struct batches planned, size_t jobs)
{
    struct batches order = {0};
    size_t closing = CLOSING_BATCHES_PER_JOB * (jobs - 1);
    FOR_EACH (batch, planned)
        APPEND(arena, order, batch);
    /* One batch has most of a profile's trials. Near the end it would hold the run up. */
    for (size_t at = order.count; at-- > 0 && order.count - at <= 2 * closing;) {
        if (order.items[at]->trials.count >= LARGE_BATCH) {
            move(order, at, 0);
            break;
        }
    }
    /* Quick ones keep the other jobs busy while the last slow one finishes. */
    for (size_t at = order.count, moved = 0; at-- > 0 && moved < closing;)
        if (is_quick(order.items[at]))
            move(order, at, order.count - ++moved);
    return order;
}
