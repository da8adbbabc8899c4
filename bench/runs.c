/* Whole runs, as a user starts them. Building images is never part of the time. */
#include "bench/bench.h"

#include "common/support/json.h"
#include "common/support/text.h"
#include "results/review.h"

#include <time.h>

int build_images(const struct bench *bench, const char *program, const char *profile,
                 struct error *err)
{
    struct cost cost;
    return run_timed(bench, WORDS(program, "image", "build", "--profile", profile), 0, &cost, err);
}

static int run_catalogue(struct bench *bench, const char *jobs, const char *run, struct cost *cost,
                         struct error *err)
{
    struct texts argv = WORDS(PROGRAM, "run", "--profile", PROFILE, "--jobs", jobs, "--out", run,
                              "--payload=fs.read-home");
    if (!bench->small)
        argv.count--; /* all payloads */
    if (run_timed(bench, argv, 0, cost, err) < 0)
        return -1;
    AUTO_FREE char *label = text_format("(c) --jobs %s, controls included; %.0f s of CPU, %.0f MB",
                                        jobs, cost->cpu_ms / 1000, cost->peak_mb);
    AUTO_FREE char *figure = text_format("jobs %s", jobs);
    show_time(label, cost->ms);
    set_figure(bench, figure, cost->ms);
    return 0;
}

static bool has_same_verdicts(const struct record *one, const struct record *other)
{
    FOR_EACH (trial, one->trials) {
        const struct trial_result *again = FIND(other->trials, key, trial->key);
        if (!again || again->verdict != trial->verdict)
            return false;
    }
    return one->trials.count == other->trials.count;
}

/* Trials that do not apply are not counted. For each control's trial, (a) would boot as well. */
static int count_trials(struct bench *bench, const char *one, const char *two, double ms,
                        struct error *err)
{
    AUTO_REVIEW struct review first = {.folder = one};
    AUTO_REVIEW struct review second = {.folder = two};
    if (review_open(&first, all_checkers, err) < 0 || review_open(&second, all_checkers, err) < 0)
        return -1;
    if (!has_same_verdicts(first.record, second.record))
        return fail(err, "%s and %s have different verdicts", one, two);
    int count = 0;
    int controls = 0;
    FOR_EACH (trial, first.record->trials)
        count += trial->verdict != NOT_APPLICABLE;
    FOR_EACH (trial, first.plan->work.trials)
        controls += !trial->repeat;
    AUTO_FREE char *label = text_format("each of its %d trials, with --jobs 1", count);
    AUTO_FREE char *whole_label = text_format("each of those and its %d control trials", controls);
    show_time(label, ms / count);
    show_time(whole_label, ms / (count + controls));
    set_figure(bench, "batched verdict", ms / count);
    set_figure(bench, "batched trial", ms / (count + controls));
    return 0;
}

int bench_catalogue(struct bench *bench, struct error *err)
{
    AUTO_FREE char *one = text_format("%s/jobs-1", bench->folder);
    AUTO_FREE char *two = text_format("%s/jobs-2", bench->folder);
    struct cost alone;
    struct cost paired;
    if (build_images(bench, PROGRAM, PROFILE, err) < 0 ||
        run_catalogue(bench, "1", one, &alone, err) < 0 ||
        show_steps(bench, "batch", one, true, err) < 0 ||
        run_catalogue(bench, "2", two, &paired, err) < 0)
        return -1;
    set_figure(bench, "memory", paired.peak_mb);
    return count_trials(bench, one, two, alone.ms, err);
}

/* Of the images that have been used since then. */
static int measure_cache(struct bench *bench, time_t since, struct error *err)
{
    AUTO_CACHE struct cache cache = {0};
    double bytes = 0;
    if (cache_open(&cache, err) < 0)
        return -1;
    json_auto_t *entries = cache_list(&cache);
    EACH (entry, entries)
        bytes += get_number(entry, "used") >= since ? (double)get_number(entry, "bytes") : 0;
    set_figure(bench, "all cache", bytes / 1e9);
    return 0;
}

int bench_all(struct bench *bench, struct error *err)
{
    AUTO_FREE char *run = text_format("%s/all", bench->folder);
    struct cost cost;
    time_t started = time(NULL);
    if (build_images(bench, PROGRAM, "all", err) < 0 ||
        run_timed(bench, WORDS(PROGRAM, "run", "--profile", "all", "--out", run),
                  NOT_ALL_DEMONSTRATED, &cost, err) < 0 ||
        measure_cache(bench, started, err) < 0)
        return -1;
    show_time("every profile and payload", cost.ms);
    set_figure(bench, "all memory", cost.peak_mb);
    set_figure(bench, "all minutes", cost.ms / 60000);
    return show_steps(bench, "all", run, true, err);
}
