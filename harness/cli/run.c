#include "harness/cli/verb.h"

#include "harness/cli/running.h"
#include "results/policy/policy.h"

#include <openssl/evp.h>

const struct flag run_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", INTO(out)},
    {"repeat", "N", "run every trial N times", INTO(repeat), .most = REPEAT_LIMIT},
    {"isolate", NULL, "give every trial a test VM of its own", INTO(isolate)},
    {"resume", NULL, "finish the run in --out, which had the same options", INTO(resume)},
    {"shard", "K/N", "run only share K of N, for `sandsieve merge`", INTO(shard)},
    {"policy", "NAME|FILE", "score and decide by this policy; a breach that it forbids fails",
     INTO(review.policy)},
    {0},
};

const struct flag key_flags[] = {
    {"key", "FILE", "sign the record with this key, from `sandsieve keygen`", INTO(private_key)},
    {0},
};

static void free_key(void *key)
{
    EVP_PKEY_free(key);
}

int order_from(struct arena *arena, const struct request *request, const char *policy,
               struct run_order *order, struct error *err)
{
    const char *named = request->review.policy;
    *order = (struct run_order){
        .subject = {.selection = request->selection,
                    .project = request->scan,
                    .how = {.isolate = request->isolate,
                            .repeat = request->repeat ? request->repeat : 1},
                    .shard = request->shard},
        .uplink = request->uplink,
        .testbed = request->testbed,
        .terms = {.policy = policy_load(arena, named ? named : policy, err), .decides = named},
        .out = request->out,
        .resume = request->resume};
    if (!order->terms.policy ||
        (request->private_key && !(order->terms.key = key_load(request->private_key, true, err))))
        return -1;
    arena_defer(arena, free_key, order->terms.key);
    return request->resume && !request->out
               ? fail_input(err, "--resume needs --out DIR, the folder of the run to finish")
               : 0;
}

static int run(const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct run_order order;
    if (order_from(&arena, request, DEFAULT_POLICY, &order, err) < 0)
        return -1;
    order.is_fixable = true;
    return run_ordered(&order, err);
}

const struct verb run_verb = {
    .name = "run",
    .operands = "",
    .summary = "Run payloads in sandboxes, and show what got through. Without --profile or --wrap, "
               "the sandboxes are none/user and the default and hardened profiles of bubblewrap "
               "and Docker.",
    .flags = {sandbox_flags, selection_flags, project_flags, run_flags, uplink_flags, key_flags,
              testbed_flags},
    .run = run,
};
