#include "bench/builds.h"

#include "common/catalogue/releases.h"
#include "common/support/file.h"
#include "common/support/text.h"

#include <stdio.h>
#include <string.h>

static void append_all(struct arena *arena, struct texts *to, struct texts words)
{
    FOR_EACH (word, words)
        APPEND(arena, *to, word);
}

int run_script(struct bench *bench, const char *script, struct texts arguments, struct error *err)
{
    struct texts argv = {0};
    struct cost cost;
    append_all(&bench->arena, &argv, WORDS("/bin/sh", "-ec", script, "sh"));
    append_all(&bench->arena, &argv, arguments);
    return run_timed(bench, argv, 0, &cost, err);
}

static struct texts payloads_of(struct arena *arena, long long catalogue, bool with_agents)
{
    struct texts options = {0};
    FOR_EACH (release, releases_all()) {
        if (release->version != catalogue || options.count)
            continue;
        FOR_EACH (manifest, release->manifests)
            if (manifest->category && (with_agents || !manifest->is_for_agents))
                APPEND(arena, options, arena_format(arena, "--payload=%s", manifest->id));
    }
    return options;
}

int builds_open(struct bench *bench, const char *commit, long long catalogue, bool with_agents,
                struct builds *builds, struct error *err)
{
    static const char script[] = "[ ! -e \"$3/is-built\" ] || exit 0\n"
                                 "rm -rf \"$3\"; mkdir -p \"$3\"\n"
                                 "git -C \"$1\" archive \"$2\" | tar -xC \"$3\"\n"
                                 "\"$3/dev\" build; touch \"$3/is-built\"";
    struct arena *arena = &bench->arena;
    const char *folder = arena_format(arena, PROGRAM "-older/%s", commit);
    const char *program = arena_format(arena, "%s/build/sandsieve", folder);
    struct texts payloads = {0};
    append_all(arena, &payloads,
               bench->small ? WORDS(ONE_PAYLOAD) : payloads_of(arena, catalogue, with_agents));
    if (!payloads.count)
        return fail(err, "catalogue %lld has no payloads", catalogue);
    *builds = (struct builds){{ARENA_NEW(arena, (struct build){commit, program, payloads}),
                               ARENA_NEW(arena, (struct build){CURRENT, PROGRAM, payloads})},
                              COUNT(builds->items)};
    if (bench->alone && text_equal(commit, BASELINE)) {
        *builds = (struct builds){{builds->items[1]}, 1};
        return 0;
    }
    return run_script(bench, script, WORDS(SOURCE_DIR, commit, folder), err);
}

int on_both_builds(struct bench *bench,
                   int (*measure)(struct bench *, const struct build *, struct error *),
                   struct error *err)
{
    struct builds builds = {0};
    if (builds_open(bench, BASELINE, BASELINE_CATALOGUE, true, &builds, err) < 0)
        return -1;
    FOR_EACH (build, builds)
        if (measure(bench, build, err) < 0)
            return -1;
    return 0;
}

bool is_current(const struct build *build)
{
    return text_equal(build->name, CURRENT);
}

const char *figure_of(struct bench *bench, const char *what, const struct build *build)
{
    return arena_format(&bench->arena, "%s, %s", what, build->name);
}

double value_of(struct bench *bench, const char *what, const struct build *build)
{
    return figure_named(&bench->arena, &bench->figures, figure_of(bench, what, build))->value;
}

const char *run_of(struct bench *bench, const char *what, const struct build *build)
{
    AUTO_FREE char *name = text_copy(what);
    for (char *at = name; (at = strpbrk(at, " /,"));)
        *at = '-';
    return arena_format(&bench->arena, "%s/%s/%s", bench->folder, build->name, name);
}

/* The names of the cache's saved test VMs. */
static int list_states(struct bench *bench, const struct build *build, struct texts *states,
                       struct error *err)
{
    AUTO_FREE char *log = text_format("%s/log", bench->folder);
    AUTO_BUFFER struct buffer listed = {.limit = MIB};
    struct cost cost;
    if (run_timed(bench, WORDS(build->program, "image", "list"), 0, &cost, err) < 0 ||
        file_read(log, &listed, err) < 0)
        return -1;
    AUTO_FREE char *lines = text_copy(buffer_text(&listed));
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        if (text_starts(line, "state-"))
            APPEND(&bench->arena, *states, arena_text(&bench->arena, strsep(&line, " ")));
    return 0;
}

int time_run(struct bench *bench, const struct build *build, const char *what, struct texts words,
             int tolerated, struct error *err)
{
    struct arena *arena = &bench->arena;
    struct texts argv = {0};
    struct texts before = {0};
    struct texts after = {0};
    struct cost cost;
    APPEND(arena, argv, build->program);
    append_all(arena, &argv, words);
    append_all(arena, &argv, WORDS("--out", run_of(bench, what, build)));
    append_all(arena, &argv, build->payloads);
    if (folder_make(run_of(bench, "", build), 0777, err) < 0 ||
        list_states(bench, build, &before, err) < 0 ||
        run_timed(bench, argv, tolerated, &cost, err) < 0 ||
        list_states(bench, build, &after, err) < 0)
        return -1;
    /* By name, since the cache may have dropped others meanwhile. */
    int added = 0;
    FOR_EACH (state, after)
        added += !texts_have(before, state);
    const char *figure = figure_of(bench, what, build);
    printf("  %-58s %9.3f s %5.0f MB  new saved VMs: %d\n", figure, cost.ms / 1000, cost.peak_mb,
           added);
    set_figure(bench, figure, cost.ms);
    set_figure(bench, figure_of(bench, arena_format(arena, "%s: new states", what), build), added);
    set_figure(bench, figure_of(bench, arena_format(arena, "%s: memory", what), build),
               cost.peak_mb);
    return 0;
}

int time_profile(struct bench *bench, const struct build *build, const char *what,
                 const char *profile, struct error *err)
{
    if (FIND(bench->figures, name, figure_of(bench, what, build)))
        return 0;
    if (build_images(bench, build->program, profile, err) < 0)
        return -1;
    return time_run(bench, build, what, WORDS("run", "--profile", profile), 0, err);
}
