/* A trial the way that it would run with no saved state: boot, set up, try, and destroy. */
#include "bench/bench.h"

#include "common/support/clock.h"
#include "harness/trial/script.h"

enum { BOOT_LIMIT_S = 600 };

double time_cold_boot(struct testbed *testbed, const struct machine *machine,
                      const struct batch *batch, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const struct staged_batch *staged =
        script_for_batch(&arena, &(struct script_terms){0}, batch, err);
    if (!staged)
        return -1;
    struct job job = {.kind = JOB_BOOT,
                      .machine = *machine,
                      .steps = script_for_stage(&arena, batch->profile, SCRIPT_SETUP, NULL),
                      .boot_limit_s = BOOT_LIMIT_S};
    job.machine.states = (struct texts){0};
    /* The set-up's last message is one that only a save needs. */
    FIND(job.steps, name, script_names[SCRIPT_SETUP])->messages.count--;
    FOR_EACH (step, staged->steps)
        APPEND(&arena, job.steps, step);

    long long started = now_ms();
    const struct job_result *result = pool_ask(&arena, testbed->pool, &job, err);
    long long ms = now_ms() - started;
    if (!result)
        return -1;
    if (result->ending.how != ENDING_COMPLETE ||
        !job_result_evidence(&arena, result)->first[EVENT_RUNNER])
        return fail(err, "a trial in a cold-booted test VM did not run: %s", result->ending.detail);
    return (double)ms;
}
