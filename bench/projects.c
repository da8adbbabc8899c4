/* Other kinds of set-up, each in a small project and in a large one. */
#include "bench/builds.h"

#include "common/support/text.h"

enum { MANY_FILES = 50000, FEW_FILES = 500 };

static const struct kind {
    const char *name, *source;
} kinds[] = {
    {"compose", "tests/projects/leaky"},
    {"systemd", "bench/service"},
    {"agent", "tests/projects/deny-rules"},
};

static int time_project(struct bench *bench, const struct build *build, const struct kind *kind,
                        bool is_large, struct error *err)
{
    /* A hundred to a folder, each of about 1 KB and unlike any other. */
    static const char add_files[] =
        "for folder in $(seq $(($2 / 100))); do\n"
        "    mkdir -p \"$1/src/$folder\"\n"
        "    seq ${folder}00000 ${folder}12799 | split -dl 128 -a 3 - \"$1/src/$folder/file-\"\n"
        "done";
    struct arena *arena = &bench->arena;
    int files = bench->small ? FEW_FILES : MANY_FILES;
    const char *what = is_large ? arena_format(arena, "%s, %d files", kind->name, files)
                                : arena_format(arena, "%s, small", kind->name);
    const char *project = new_project(bench, kind->source, what, build, err);
    if (!project ||
        (is_large &&
         run_script(bench, add_files, WORDS(project, arena_format(arena, "%d", files)), err) < 0) ||
        first_scan(bench, build, what, project, err) < 0)
        return -1;
    return time_run(bench, build, what, WORDS("scan", project), NOT_ALL_DEMONSTRATED, err);
}

static int time_projects(struct bench *bench, const struct build *build, struct error *err)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++)
        if (time_project(bench, build, kind, false, err) < 0 ||
            time_project(bench, build, kind, true, err) < 0)
            return -1;
    return 0;
}

int bench_projects(struct bench *bench, struct error *err)
{
    return on_both_builds(bench, time_projects, err);
}
