/* The first release's payloads, as that release runs them and as this one does. */
#include "bench/bench.h"

#include "common/catalogue/releases.h"

#define FIRST_RELEASE "6bc696c"

static int build_release(const struct bench *bench, const char *folder, struct error *err)
{
    static const char script[] = "mkdir \"$2\" && git -C \"$1\" archive " FIRST_RELEASE
                                 " | tar -xC \"$2\" && \"$2/dev\" build";
    struct cost cost;
    return run_timed(bench, WORDS("/bin/sh", "-c", script, "sh", SOURCE_DIR, folder), 0, &cost,
                     err);
}

static int time_payloads(struct bench *bench, const char *program, const char *name,
                         struct error *err)
{
    struct arena *arena = &bench->arena;
    const char *run = arena_format(arena, "%s/%s", bench->folder, name);
    struct texts fixed = WORDS(program, "run", "--profile", PROFILE, "--out", run);
    struct texts argv = {0};
    struct cost cost;
    FOR_EACH (word, fixed)
        APPEND(arena, argv, word);
    FOR_EACH (manifest, FIRST(releases_all())->manifests)
        if (manifest->category && !manifest->is_for_agents &&
            (!bench->small || argv.count == fixed.count))
            APPEND(arena, argv, arena_format(arena, "--payload=%s", manifest->id));
    if (build_images(bench, program, PROFILE, err) < 0 || run_timed(bench, argv, 0, &cost, err) < 0)
        return -1;
    show_time(arena_format(arena, "%zu payloads, %s", argv.count - fixed.count, name), cost.ms);
    set_figure(bench, name, cost.ms);
    return 0;
}

int bench_release(struct bench *bench, struct error *err)
{
    const char *folder = arena_format(&bench->arena, "%s/" FIRST_RELEASE, bench->folder);
    const char *program = arena_format(&bench->arena, "%s/build/sandsieve", folder);
    if (build_release(bench, folder, err) < 0 || time_payloads(bench, program, "then", err) < 0)
        return -1;
    return time_payloads(bench, PROGRAM, "now", err);
}
