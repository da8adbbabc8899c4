/* Whole runs, as a user starts them. Building images is never part of the time. */
#include "bench/bench.h"

#include "common/json.h"
#include "common/text.h"
#include "results/folder.h"

/* The exit status of a run in which some trial is not demonstrated. */
enum { NOT_ALL_DEMONSTRATED = 3 };

static int build_images(const struct bench *bench, const char *profile, struct error *err)
{
    struct cost cost;
    return run_timed(bench,
                     make("[s, s, s, s, s]", PROGRAM, "image", "build", "--profile", profile), 0,
                     &cost, err);
}

static int run_catalogue(struct bench *bench, const char *jobs, const char *run, struct cost *cost,
                         struct error *err)
{
    json_t *argv = make("[s, s, s, s, s, s, s, s]", PROGRAM, "run", "--profile", PROFILE, "--jobs",
                        jobs, "--out", run);
    if (bench->small)
        push(argv, make_text("--payload=fs.read-home"));
    if (run_timed(bench, argv, 0, cost, err) < 0)
        return -1;
    AUTO_FREE char *label = text_format("(c) --jobs %s, controls included; %.0f s of CPU, %.0f MB",
                                        jobs, cost->cpu_ms / 1000, cost->peak_mb);
    AUTO_FREE char *figure = text_format("jobs %s", jobs);
    show_time(label, cost->ms);
    set_figure(bench, figure, cost->ms);
    return 0;
}

/* key -> verdict */
static json_t *verdicts_of(const char *run, struct error *err)
{
    json_auto_t *record = folder_load(run, "results.json", err);
    json_t *verdicts = record ? json_object() : NULL;
    EACH (trial, get(record, "trials"))
        put_text(verdicts, get_text(trial, "key"), get_text(trial, "verdict"));
    return verdicts;
}

/* The trials whose answer is known, for each of which (a) would boot as well. */
static int count_control_trials(const char *run, struct error *err)
{
    json_auto_t *plan = folder_plan(run, err);
    int count = plan ? 0 : -1;
    EACH (batch, get(plan, "batches"))
        EACH (key, get(batch, "trials"))
            count += get_number(get(get(plan, "trials"), text_of(key)), "repeat") == 0;
    return count;
}

/* Trials that do not apply are not counted. */
static int count_trials(struct bench *bench, const char *one, const char *two, double ms,
                        struct error *err)
{
    json_auto_t *verdicts = verdicts_of(one, err);
    json_auto_t *again = verdicts ? verdicts_of(two, err) : NULL;
    int controls = again ? count_control_trials(one, err) : -1;
    if (controls < 0)
        return -1;
    if (!json_equal(verdicts, again))
        return fail(err, "%s and %s have different verdicts", one, two);
    int count = 0;
    EACH_MEMBER (key, verdict, verdicts)
        count += !text_equal(text_of(verdict), "not-applicable");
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
    if (build_images(bench, PROFILE, err) < 0 || run_catalogue(bench, "1", one, &alone, err) < 0 ||
        show_steps(bench, "batch", one, true, err) < 0 ||
        run_catalogue(bench, "2", two, &paired, err) < 0)
        return -1;
    set_figure(bench, "memory", paired.peak_mb);
    return count_trials(bench, one, two, alone.ms, err);
}

int bench_demo(struct bench *bench, struct error *err)
{
    struct cost cost;
    for (int time = 0; time < 2; time++)
        if (run_timed(bench, make("[s, s]", SOURCE_DIR "/dev", "demo"), 0, &cost, err) < 0)
            return -1;
    show_time("the second of two", cost.ms);
    set_figure(bench, "demo seconds", cost.ms / 1000);
    return 0;
}

int bench_all(struct bench *bench, struct error *err)
{
    AUTO_FREE char *run = text_format("%s/all", bench->folder);
    struct cost cost;
    if (build_images(bench, "all", err) < 0 ||
        run_timed(bench,
                  make("[s, s, s, s, s, s]", PROGRAM, "run", "--profile", "all", "--out", run),
                  NOT_ALL_DEMONSTRATED, &cost, err) < 0)
        return -1;
    show_time("every profile and payload", cost.ms);
    set_figure(bench, "all memory", cost.peak_mb);
    set_figure(bench, "all minutes", cost.ms / 60000);
    return show_steps(bench, "all", run, true, err);
}
