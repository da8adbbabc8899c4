/* The time and memory that the verbs take to read a large run. */
#include "bench/bench.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/signing/envelope.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SMALL_TRIALS = 5000, GROWTH = 10 };
/* The exit status of `check`: the seed run has profiles that do not meet its policy. */
enum { REJECTED = 1 };

struct size {
    const char *name;
    long long repeats, trials;
};

/* In a process of its own, since the kernel counts this one's peak memory towards that of every
 * command that it starts later. */
static int make_run_apart(const char *run, long long repeats, EVP_PKEY *key, struct error *err)
{
    struct error *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fail_errno(err, "cannot make the synthetic run");
    fail(shared, "the process that makes the synthetic run did not finish");
    pid_t maker = fork();
    if (maker == 0)
        _exit(make_synthetic_run(run, repeats, key, shared) < 0);
    int status = -1;
    if (maker > 0)
        waitpid(maker, &status, 0);
    *err = *shared;
    munmap(shared, sizeof *shared);
    return status ? -1 : 0;
}

static int time_commands(struct bench *bench, struct size size, const char *run, struct error *err)
{
    struct arena *arena = &bench->arena;
    const char *key_option = arena_format(arena, "--key=%s/key.pub", bench->folder);
    const struct {
        struct texts argv;
        int tolerated;
    } commands[] = {
        {WORDS(PROGRAM, "report", run, "--format=html"), 0},
        {WORDS(PROGRAM, "verify", run, key_option), 0},
        {WORDS(PROGRAM, "check", run, "--policy=trusted-repo"), REJECTED},
        {WORDS(PROGRAM, "diff", run, run), 0},
    };
    for (size_t i = 0; i < COUNT(commands); i++) {
        struct cost cost;
        const char *verb = commands[i].argv.items[1];
        if (run_timed(bench, commands[i].argv, commands[i].tolerated, &cost, err) < 0)
            return -1;
        show_time(arena_format(arena, "%s on %lld trials; %.1f s of CPU, %.0f MB", verb,
                               size.trials, cost.cpu_ms / 1000, cost.largest_mb),
                  cost.ms);
        set_figure(bench, arena_format(arena, "%s %s", verb, size.name), cost.ms);
        set_figure(bench, arena_format(arena, "%s %s memory", verb, size.name), cost.largest_mb);
    }
    return 0;
}

static int measure_size(struct bench *bench, struct size size, EVP_PKEY *key, struct error *err)
{
    AUTO_FREE char *run = text_format("%s/%s", bench->folder, size.name);
    if (make_run_apart(run, size.repeats, key, err) < 0 || time_commands(bench, size, run, err) < 0)
        return -1;
    tree_remove(run);
    return 0;
}

int bench_records(struct bench *bench, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_FREE char *key_path = text_format("%s/key", bench->folder);
    AUTO_KEY EVP_PKEY *key = key_generate(key_path, err) < 0 ? NULL : key_load(key_path, true, err);
    const struct plan *seed = key ? folder_plan(&arena, SEED_RUN, err) : NULL;
    if (!seed)
        return -1;
    long long trials = 0;
    FOR_EACH (trial, seed->work.trials)
        trials += trial->repeat > 0;
    if (!trials)
        return fail(err, SEED_RUN " has no trials");
    long long repeats = bench->small ? 1 : (SMALL_TRIALS + trials - 1) / trials;
    if (measure_size(bench, (struct size){"small", repeats, repeats * trials}, key, err) < 0)
        return -1;
    return measure_size(bench, (struct size){"large", GROWTH * repeats, GROWTH * repeats * trials},
                        key, err);
}
