/* What the suite aims for, under software emulation on two cores. */
#include "bench/builds.h"

#include "common/support/text.h"

#include <stdio.h>

#define NOW(what) what ", " CURRENT
#define NOW_AND_THEN(what) NOW(what), what ", " BASELINE

static const struct target {
    const char *what;
    const char *figure, *divisor; /* the second may be null */
    enum { AT_MOST, AT_LEAST } side;
    double bound;
} targets[] = {
    {"an isolated trial / a cold-booted one", "isolated", "cold", AT_MOST, 0.25},
    {"the harness's part of it / the floor", "isolated harness", "floor", AT_MOST, 3},
    {"trials a minute: batched / cold-booted", "cold", "batched trial", AT_LEAST, 10},
    {"the same, if controls only cost time", "cold", "batched verdict", AT_LEAST, 10},
    {"the first release's payloads: now / then", NOW("first payloads"),
     "first payloads, " FIRST_RELEASE, AT_MOST, 2.0 / 3},
    {"speed: --jobs 2 / --jobs 1", "jobs 1", "jobs 2", AT_LEAST, 1.6},
    {"the harness's memory, in MB", "memory", NULL, AT_MOST, 100},
    {"all eight sweeps, in seconds", "sweep seconds", NULL, AT_MOST, 20},
    {"their evidence with all open, in MB", "sweep evidence", NULL, AT_MOST, 1},
    {"report: 50,000 trials / 5,000", "report large", "report small", AT_MOST, 12},
    {"verify: 50,000 trials / 5,000", "verify large", "verify small", AT_MOST, 12},
    {"diff: 50,000 trials / 5,000", "diff large", "diff small", AT_MOST, 12},
    {"report's memory at 50,000 trials, in MB", "report large memory", NULL, AT_MOST, 150},
    {"verify's memory at 50,000 trials, in MB", "verify large memory", NULL, AT_MOST, 150},
    {"check's memory at 50,000 trials, in MB", "check large memory", NULL, AT_MOST, 150},
    {"a scan of a dev container, in minutes", "scan minutes", NULL, AT_MOST, 5},
    {"that scan: now / " BASELINE, NOW_AND_THEN("scan"), AT_MOST, 0.4},
    {"that scan: with the second step / without", NOW("whole scan"), NOW("scan"), AT_MOST, 4.0 / 3},
    {"that scan: after an edit / before", NOW("edited scan"), NOW("scan"), AT_MOST, 1.2},
    {"the VMs that it saves after the edit", NOW("edited scan: new states"), NULL, AT_MOST, 0},
    {"that scan with --reuse, in ms", NOW("reuse"), NULL, AT_MOST, 3000},
    {"the same after an edit, in ms", NOW("edited reuse"), NULL, AT_MOST, 3000},
    {"a download through the relay, in MB/s", "relay speed", NULL, AT_LEAST, 20},
    {"a second scan: built image / sample", NOW("online"), NOW("offline"), AT_MOST, 1.5},
    {"scan, fix and scan: now / " BASELINE, NOW_AND_THEN("all three"), AT_MOST, 1.0 / 3},
    {CONTAINER_PROFILE ": now / " BASELINE, NOW_AND_THEN(CONTAINER_PROFILE), AT_MOST, 0.5},
    {AGENT_PROFILE ": now / " BASELINE, NOW_AND_THEN(AGENT_PROFILE), AT_MOST, 0.5},
    {"the peak memory of those, in MB", NOW("peak memory"), NULL, AT_MOST, 100},
    {"--profile all, in minutes", "all minutes", NULL, AT_MOST, 75},
    {"its images, in GB", "all cache", NULL, AT_MOST, 10},
    {"the harness's memory during that, in MB", "all memory", NULL, AT_MOST, 100},
};

struct figure *figure_named(struct arena *arena, struct figures *figures, const char *name)
{
    struct figure *figure = FIND(*figures, name, name);
    if (!figure)
        APPEND(arena, *figures,
               figure = ARENA_NEW(arena, (struct figure){.name = arena_text(arena, name)}));
    return figure;
}

void set_figure(struct bench *bench, const char *name, double value)
{
    figure_named(&bench->arena, &bench->figures, name)->value = value;
}

void show_time(const char *what, double ms)
{
    printf("  %-58s %9.3f s\n", what, ms / 1000);
}

void show_targets(const struct bench *bench)
{
    printf("%-42s %-15s %9s\n", "Target", "", "measured");
    for (const struct target *target = targets; target < targets + COUNT(targets); target++) {
        const struct figure *figure = FIND(bench->figures, name, target->figure);
        const struct figure *divisor =
            target->divisor ? FIND(bench->figures, name, target->divisor) : NULL;
        printf("  %-40s %-8s %6.4g ", target->what,
               target->side == AT_MOST ? "at most" : "at least", target->bound);
        if (!figure || (target->divisor && !divisor)) {
            printf("%9s  not measured\n", "-");
            continue;
        }
        double value = figure->value / (divisor ? divisor->value : 1);
        bool met = target->side == AT_MOST ? value <= target->bound : value >= target->bound;
        printf("%9.2f  %s\n", value, bench->small ? "not judged" : met ? "met" : "NOT MET");
    }
}
