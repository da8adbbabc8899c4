/* All eight sweeps on a sandbox that shows the whole machine. */
#include "bench/bench.h"

#include "common/support/text.h"
#include "results/folder/folder.h"

#include <sys/stat.h>

#define WRAPPED "custom/wrap"

/* From planting to the observer's report. The restore is any batch's. */
static double time_of(const struct evidence *evidence)
{
    double ms = 0;
    FOR_EACH (step, evidence->steps)
        if (!texts_have(WORDS("restore", "connect", "version", "destroy"), step->name))
            ms += (double)step->ms;
    return ms;
}

int bench_sweep(struct bench *bench, struct error *err)
{
    struct arena *arena = &bench->arena;
    struct cost cost;
    const char *run = arena_format(arena, "%s/sweep", bench->folder);
    if (run_timed(bench,
                  WORDS(PROGRAM, "run", "--wrap", "bwrap --ro-bind / / {cmd}", "--payload=sweep.*",
                        "--out", run),
                  0, &cost, err) < 0)
        return -1;
    struct texts batches = folder_batches(arena, run);
    FOR_EACH (batch, batches) {
        struct stat info;
        const struct evidence *evidence = folder_evidence(arena, run, batch, err);
        if (!evidence)
            return -1;
        if (!evidence->first[EVENT_SWEPT] ||
            stat(arena_format(arena, "%s/evidence/%s.json", run, batch), &info) < 0)
            continue;
        bool is_wrapped = text_equal(evidence->profile, WRAPPED);
        show_time(is_wrapped ? "bwrap --ro-bind / /" : "root, with no sandbox", time_of(evidence));
        if (is_wrapped)
            set_figure(bench, "sweep seconds", time_of(evidence) / 1000);
        else
            set_figure(bench, "sweep evidence", (double)info.st_size / 1e6);
    }
    return 0;
}
