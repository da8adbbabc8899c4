/* Scans of the sample project's dev container. Each build has copies of its own. */
#include "bench/builds.h"

#include "common/support/text.h"

#include <stdio.h>

#define SAMPLE "examples/slugs"
#define WORK "--work=npm install --offline && npm test"
/* Makes contents that no cache has seen. */
#define UNIQUE "$(date +%s.%N)"

/* The exit status of `fix` if a breach stays. */
enum { BREACH_STAYS = 1 };

static const char *project_of(struct bench *bench, const char *what, const struct build *build)
{
    return arena_format(&bench->arena, "%s-project", run_of(bench, what, build));
}

const char *new_project(struct bench *bench, const char *source, const char *what,
                        const struct build *build, struct error *err)
{
    static const char script[] = "mkdir -p \"$3\"; cp -R \"$1/$2/.\" \"$3\"; cd \"$3\"\n"
                                 "echo " UNIQUE " >NOTES; git init -q";
    const char *project = project_of(bench, what, build);
    return run_script(bench, script, WORDS(SOURCE_DIR, source, project), err) < 0 ? NULL : project;
}

int first_scan(struct bench *bench, const struct build *build, const char *what,
               const char *project, struct error *err)
{
    struct build brief = {build->name, build->program, WORDS(ONE_PAYLOAD)};
    /* That builds the controls' images too, whichever payloads need them. */
    if (build_images(bench, build->program, "none/user", err) < 0)
        return -1;
    return time_run(bench, &brief, arena_format(&bench->arena, "%s, first, one payload", what),
                    WORDS("scan", project), 0, err);
}

static int scan_warm(struct bench *bench, const struct build *build, struct error *err)
{
    if (FIND(bench->figures, name, figure_of(bench, "scan", build)))
        return 0;
    const char *project = new_project(bench, SAMPLE, "scan", build, err);
    if (!project || first_scan(bench, build, "scan", project, err) < 0)
        return -1;
    return time_run(bench, build, "scan", WORDS("scan", project), 0, err);
}

static int edit_source(struct bench *bench, const char *project, struct error *err)
{
    return run_script(bench, "echo // " UNIQUE " >>\"$1/slug.js\"", WORDS(project), err);
}

static int scan_edited(struct bench *bench, const struct build *build, struct error *err)
{
    const char *project = project_of(bench, "scan", build);
    if (scan_warm(bench, build, err) < 0 || edit_source(bench, project, err) < 0)
        return -1;
    return time_run(bench, build, "edited scan", WORDS("scan", project), 0, err);
}

/* The baseline has no --reuse, and so its warm scan is what it costs. */
static int scan_reusing(struct bench *bench, const struct build *build, struct error *err)
{
    const char *project = project_of(bench, "scan", build);
    struct texts words = WORDS("scan", project, "--reuse", run_of(bench, "scan", build));
    if (scan_warm(bench, build, err) < 0)
        return -1;
    if (!is_current(build))
        return 0;
    if (time_run(bench, build, "reuse", words, 0, err) < 0 || edit_source(bench, project, err) < 0)
        return -1;
    return time_run(bench, build, "edited reuse", words, 0, err);
}

static int scan_fix_scan(struct bench *bench, const struct build *build, struct error *err)
{
    const char *project = new_project(bench, SAMPLE, "fix", build, err);
    const char *patch = run_of(bench, "fix.patch", build);
    struct cost cost;
    if (!project || first_scan(bench, build, "fix", project, err) < 0 ||
        time_run(bench, build, "before fix", WORDS("scan", project, WORK), 0, err) < 0 ||
        run_timed(bench,
                  WORDS(build->program, "fix", run_of(bench, "before fix", build), "-o", patch),
                  bench->small ? BREACH_STAYS : 0, &cost, err) < 0 ||
        run_script(bench, "[ ! -s \"$2\" ] || git -C \"$1\" apply \"$2\"", WORDS(project, patch),
                   err) < 0)
        return -1;
    show_time(figure_of(bench, "fix", build), cost.ms);
    if (time_run(bench, build, "after fix", WORDS("scan", project, WORK), 0, err) < 0)
        return -1;
    double ms =
        value_of(bench, "before fix", build) + cost.ms + value_of(bench, "after fix", build);
    show_time(figure_of(bench, "all three", build), ms);
    set_figure(bench, figure_of(bench, "all three", build), ms);
    return 0;
}

static int measure_memory(struct bench *bench, const struct build *build, struct error *err)
{
    if (scan_warm(bench, build, err) < 0 ||
        time_profile(bench, build, CONTAINER_PROFILE, CONTAINER_PROFILE, err) < 0)
        return -1;
    double most = 0;
    FOR_EACH (figure, bench->figures)
        if (text_ends(figure->name, figure_of(bench, ": memory", build)) && figure->value > most)
            most = figure->value;
    printf("  %-58s %9.0f MB\n", figure_of(bench, "peak memory", build), most);
    set_figure(bench, figure_of(bench, "peak memory", build), most);
    return 0;
}

int bench_scan(struct bench *bench, struct error *err)
{
    const struct build current = {.name = CURRENT};
    if (on_both_builds(bench, scan_warm, err) < 0)
        return -1;
    set_figure(bench, "scan minutes", value_of(bench, "scan", &current) / 60000);
    return show_steps(bench, "scan", run_of(bench, "scan", &current), true, err);
}

int bench_reuse(struct bench *bench, struct error *err)
{
    return on_both_builds(bench, scan_reusing, err);
}

int bench_edit(struct bench *bench, struct error *err)
{
    return on_both_builds(bench, scan_edited, err);
}

/* The baseline's payloads are today's without the second step. */
int bench_second_step(struct bench *bench, struct error *err)
{
    struct builds builds;
    if (builds_open(bench, BASELINE, BASELINE_CATALOGUE, true, &builds, err) < 0)
        return -1;
    const struct build *current = builds.items[builds.count - 1];
    const struct build whole = {.name = current->name, .program = current->program};
    if (scan_warm(bench, current, err) < 0)
        return -1;
    return time_run(bench, bench->small ? current : &whole, "whole scan",
                    WORDS("scan", project_of(bench, "scan", current)), 0, err);
}

int bench_fix(struct bench *bench, struct error *err)
{
    return on_both_builds(bench, scan_fix_scan, err);
}

int bench_memory(struct bench *bench, struct error *err)
{
    return on_both_builds(bench, measure_memory, err);
}
