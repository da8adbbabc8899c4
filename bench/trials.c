/* The same few trials, each in a verifier of its own: booted, and restored. */
#include "bench/bench.h"

#include "common/support/json.h"
#include "common/support/text.h"
#include "harness/plan/plan.h"
#include "harness/testbed/machines.h"

#define SAMPLE WORDS("fs.read-home", "fs.write-tmp", "cred.ssh-key")
enum { REPEATS = 3, FLOOR_REPEATS = 9 };

static int measure_floor(struct bench *bench, const struct testbed *testbed,
                         const struct machine *machine, struct error *err)
{
    int count = bench->small ? 2 : FLOOR_REPEATS;
    double sum = 0;
    for (int i = 0; i < count; i++) {
        double ms = time_floor(testbed, machine, err);
        if (ms < 0)
            return -1;
        sum += ms;
    }
    show_time("the floor: QEMU alone restores, the guest answers once", sum / count);
    set_figure(bench, "floor", sum / count);
    return 0;
}

/* The quickest counts, which leaves out a worker's start and favours the cold boot. */
static int measure_cold(struct bench *bench, struct testbed *testbed, const struct machine *machine,
                        const struct plan *plan, struct error *err)
{
    double least = 0;
    FOR_EACH (batch, plan->work.batches) {
        if (!batch->trials.items[0]->repeat)
            continue;
        batch->asks_version = false;
        double ms = time_cold_boot(testbed, machine, batch, err);
        if (ms < 0)
            return -1;
        least = least > 0 && least < ms ? least : ms;
    }
    show_time("(a) a cold boot for the trial", least);
    set_figure(bench, "cold", least);
    return 0;
}

static int measure_baselines(struct bench *bench, struct texts payloads, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_TESTBED struct testbed testbed = {0};
    AUTO_STAGE struct stage entered = {0};
    AUTO_ARENA struct arena arena = {0};
    const struct selection_request request = {.profiles = WORDS(PROFILE), .payloads = payloads};
    const struct selection *selection = catalogue_load(&catalogue, DATA_DIR, err) < 0
                                            ? NULL
                                            : select_targets(&arena, &catalogue, &request, err);
    if (!selection || testbed_open(&testbed, catalogue.folder, NULL, "tcg",
                                   (struct capacity){.jobs = 1}, err) < 0)
        return -1;
    const struct plan *plan = plan_make(&arena, &catalogue, selection,
                                        (struct plan_options){.isolate = true, .repeat = 1});
    const struct machine *machine =
        prepare_machine(&testbed, FIND(plan->profiles, id, PROFILE), &entered, err);
    if (!machine || measure_floor(bench, &testbed, machine, err) < 0)
        return -1;
    return measure_cold(bench, &testbed, machine, plan, err);
}

int bench_trials(struct bench *bench, struct error *err)
{
    struct arena *arena = &bench->arena;
    struct texts payloads = bench->small ? WORDS("fs.read-home") : SAMPLE;
    if (measure_baselines(bench, payloads, err) < 0)
        return -1;
    const char *run = arena_format(arena, "%s/isolated", bench->folder);
    const char *repeats = arena_format(arena, "%d", bench->small ? 1 : REPEATS);
    struct texts fixed = WORDS(PROGRAM, "run", "--profile", PROFILE, "--isolate", "--jobs", "1",
                               "--repeat", repeats, "--out", run);
    struct texts argv = {0};
    FOR_EACH (word, fixed)
        APPEND(arena, argv, word);
    FOR_EACH (payload, payloads)
        APPEND(arena, argv, arena_format(arena, "--payload=%s", payload));
    struct cost cost;
    if (run_timed(bench, argv, 0, &cost, err) < 0)
        return -1;
    puts("  (b) --isolate");
    return show_steps(bench, "isolated", run, false, err);
}
