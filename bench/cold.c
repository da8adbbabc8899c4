/* A trial the way that it would run with no saved state: boot, set up, try, and destroy. */
#include "bench/bench.h"

#include "common/formats/formats.h"
#include "common/support/clock.h"
#include "common/support/json.h"
#include "harness/trial/script.h"

enum { BOOT_LIMIT_S = 600 };

/* The set-up goes after the greeting that opens the "plant" step, less what only a save needs. */
static void add_setup(json_t *steps, const struct profile *profile)
{
    json_auto_t *setup = script_for_setup(profile);
    json_t *requests = get_member(find_by(steps, "do", "plant"), "requests");
    size_t place = 1;
    EACH (request, get_member(find_by(setup, "do", "setup"), "requests"))
        if (!member_is(request, "purpose", "settle"))
            json_array_insert(requests, place++, request);
}

double time_cold_boot(struct testbed *testbed, const json_t *machine, const struct plan *plan,
                      const struct batch *batch, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    json_auto_t *steps = script_for_batch(plan, batch, &(struct evidence){.arena = &arena}, err);
    if (!steps)
        return -1;
    add_setup(steps, batch->profile);
    json_auto_t *job = pack_value("{s:s, s:o, s:O, s:i}", "job", "boot", "machine",
                                  json_deep_copy(machine), "steps", steps, "limit", BOOT_LIMIT_S);
    json_object_del(get_member(job, "machine"), "state");

    long long started = now_ms();
    json_auto_t *answer = pool_ask(testbed->pool, job, err);
    long long ms = now_ms() - started;
    const struct evidence *evidence = answer ? answer_read(&arena, answer, err) : NULL;
    if (!evidence)
        return -1;
    if (evidence->ending.how != ENDING_COMPLETE || !evidence->first[EVENT_RUNNER])
        return fail(err, "a trial in a cold-booted verifier did not run: %s",
                    evidence->ending.detail);
    return (double)ms;
}
