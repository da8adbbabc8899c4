#include "bench/builds.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static const struct part {
    const char *name;
    bool by_default;
    int (*measure)(struct bench *bench, struct error *err);
    const char *summary;
} parts[] = {
    {"trials", true, bench_trials, "One trial: from a cold boot, with --isolate, and QEMU alone"},
    {"catalogue", true, bench_catalogue, "The catalogue on " PROFILE ", in batches"},
    {"sweep", true, bench_sweep, "The eight sweeps together"},
    {"records", true, bench_records, "report, verify, check and diff on large synthetic runs"},
    {"release", false, bench_release, "The first release's payloads, then and now"},
    {"scan", false, bench_scan, "A warm scan of the sample project, at " BASELINE " and now"},
    {"reuse", false, bench_reuse, "That scan with --reuse, before and after an edit to the source"},
    {"edit", false, bench_edit, "That scan after an edit to the source"},
    {"second-step", false, bench_second_step, "That scan with every payload of today's catalogue"},
    {"online", false, bench_online, "A download through the relay, and a scan of a built image"},
    {"fix", false, bench_fix, "A scan, `fix` and a second scan, at " BASELINE " and now"},
    {"container", false, bench_container, CONTAINER_PROFILE ", at " BASELINE " and now"},
    {"agent", false, bench_agent, AGENT_PROFILE ", at " BASELINE " and now"},
    {"projects", false, bench_projects, "Three other kinds of set-up, in small and large projects"},
    {"memory", false, bench_memory, "Peak memory of all but QEMU, at " BASELINE " and now"},
    {"all", false, bench_all, "--profile all, once its images are built"},
};

static int usage(void)
{
    fputs("usage: ./dev bench [--small] [--alone] [PART...]\n", stderr);
    for (size_t i = 0; i < COUNT(parts); i++)
        fprintf(stderr, "  %-11s %s%s\n", parts[i].name, parts[i].summary,
                parts[i].by_default ? "" : " (only if named)");
    fputs("  --small    A fraction of the work, which judges no target\n"
          "  --alone    Leaves out the build of " BASELINE ", and the targets relative to it\n",
          stderr);
    return 2;
}

static bool is_part(const char *name)
{
    for (size_t i = 0; i < COUNT(parts); i++)
        if (text_equal(parts[i].name, name))
            return true;
    return false;
}

static int measure(struct bench *bench, struct texts named, struct error *err)
{
    tree_remove(bench->folder);
    if (folder_make(bench->folder, 0777, err) < 0)
        return -1;
    for (const struct part *part = parts; part < parts + COUNT(parts); part++) {
        if (named.count ? !texts_have(named, part->name) : !part->by_default)
            continue;
        printf("%s\n", part->summary);
        if (part->measure(bench, err) < 0)
            return -1;
        putchar('\n');
    }
    return 0;
}

static int run(struct bench *bench, int argc, char **argv)
{
    struct error err;
    struct texts named = {0};
    for (int i = 1; i < argc; i++) {
        if (text_equal(argv[i], "--small"))
            bench->small = true;
        else if (text_equal(argv[i], "--alone"))
            bench->alone = true;
        else if (is_part(argv[i]))
            texts_add(&bench->arena, &named, argv[i]);
        else
            return usage();
    }
    /* The targets are for software emulation. */
    setenv("SANDSIEVE_ACCEL", "tcg", 1);
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (measure(bench, named, &err) < 0) {
        fprintf(stderr, "bench: %s\n", err.text);
        return 4;
    }
    show_targets(bench);
    return 0;
}

int main(int argc, char **argv)
{
    struct bench bench = {.folder = PROGRAM "-bench-runs"};
    int status = run(&bench, argc, argv);
    arena_free(&bench.arena);
    return status;
}
