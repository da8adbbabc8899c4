/* A script that starts Docker, Podman, bubblewrap or firejail. It runs unchanged in the test VM,
 * where a shim puts the runner in the agent's place. */
#include "scan/scripts/script.h"

#include "common/catalogue/customise.h"

#include <string.h>

#define CHORES "^(tests?|build|ci|release|publish|deploy|lint|smoke)([-_.]|$)|[-_]tests?([.]|$)"
#define IS_A_SESSION "[ \t](-[a-z]*(it|ti)|-i|--interactive)[ \t\r\n]|bwrap|firejail"
#define SUBSTITUTE "localhost/scanned-1"

static bool is_chore(const struct scan *scan, const struct kind *kind, const struct tree *tree)
{
    bool is_script = text_ends(tree->name, "sh") || pattern_matches("^#![^\n]*sh", tree->text);
    return !is_script || !script_calls(scan->arena, tree, kind->tool).count ||
           (!scan->named.count && pattern_matches(CHORES, basename(tree->name)) &&
            !pattern_matches(IS_A_SESSION, tree->text));
}

static const char *engine_for(const char *tool)
{
    return text_equal(tool, "docker")
               ? "docker"
               : "runuser -u dev -- env XDG_RUNTIME_DIR=/run/user/1000 podman";
}

/* Only the script knows which image it runs, and builds or pulls that by itself if it may. */
static int provide_image(struct reading *reading, const struct tree *tree, const char *script)
{
    struct arena *arena = reading->arena;
    struct scan *scan = reading->scan;
    struct image_facts facts = {0};
    const char *tool = reading->kind->tool;
    const char *given = scan->custom->images.count == 1 ? FIRST(scan->custom->images) : NULL;
    if (given && (!pairs_find(scan->used_images, given) ||
                  text_equal(pairs_find(scan->used_images, given), tree->name))) {
        pairs_set(arena, &scan->used_images, given, tree->name);
        NOTE(reading, "Any image that it runs comes from %s.", basename(given));
        if (script_calls(arena, tree, tool).count > 1)
            DIFFERS(reading, DIFFERS_IN_IMAGE,
                    "The script can start several containers, and %s stands in for the image of "
                    "each. `--online` lets it build or pull the real ones.",
                    basename(given));
        reading_place(reading, SCAN_FOLDER "/substitute", SUBSTITUTE);
        return image_inspect(arena, given, &facts, scan->err) < 0
                   ? -1
                   : images_load(reading, engine_for(tool), given, SUBSTITUTE, &facts);
    }
    if (scan->request->registry) {
        reading->containers.builds += text_equal(tool, "docker");
        APPEND(arena, reading->private_steps,
               arena_format(arena,
                            WORLD_SUITE
                            "/grow.sh 24; cd " WORLD_WORKSPACE
                            "; runuser -u dev -- env XDG_RUNTIME_DIR=/run/user/1000 " WORLD_SUITE
                            "/launcher/session.sh %s prepare </dev/null || true; %s ps --all "
                            "--quiet | xargs -r %s rm --force",
                            script, engine_for(tool), engine_for(tool)));
        return 0;
    }
    reading_place(reading, SCAN_FOLDER "/substitute", BASE_IMAGE);
    if (strstr(tree->text, BASE_IMAGE) && !pattern_matches(" (build|pull) ", tree->text)) {
        reading_place(reading, SCAN_FOLDER "/substitute", "");
        return 0;
    }
    reading->containers.has_stand_in = reading->containers.sandbox_stands_in = true;
    DIFFERS(
        reading, DIFFERS_IN_IMAGE,
        "A small image stands in for any that the script runs. `--online` lets it build or pull "
        "the real one. Or save that with `%s save -o image.tar IMAGE`, and add `--image "
        "image.tar`.",
        tool);
    return 0;
}

static int read_launcher(struct reading *reading, struct texts files)
{
    struct arena *arena = reading->arena;
    struct setup *setup = reading->setup;
    const struct kind *own = reading->kind;
    bool is_engine = pattern_matches("^(docker|podman)$", own->tool);
    const struct tree *tree =
        project_tree(reading->scan->project, FIRST(files), SYNTAX_SHELL, reading->scan->err);
    if (!tree)
        return -1;
    APPEND(arena, setup->trees, tree);
    struct nodes calls = script_calls(arena, tree, own->tool);
    setup->sandbox = calls.count ? calls.items[calls.count - 1] : NULL;
    /* The words of `docker run` open the same here as in a dev container. */
    reading->kind = is_engine ? FIND(reading->scan->kinds, id, "devcontainer") : own;
    int result = script_take(reading, tree);
    reading->kind = own;
    const char *script = shell_word(
        arena, arena_format(arena, "./%s", path_between(arena, setup->folder, FIRST(files))));
    if (result != 0 || (is_engine && (result = provide_image(reading, tree, script)) != 0))
        return result;
    reading_place(reading, SCAN_FOLDER "/from",
                  path_between(arena, WORLD_WORKSPACE, setup->folder));
    reading_set(reading, "script", script);
    reading_suspects(reading, setup->sandbox, arena_format(arena, "%s: ", own->tool));
    DIFFERS(reading, DIFFERS_BY_RUNNER,
            "The script runs from the project's folder with no arguments, and the runner takes the "
            "agent's place.");
    if (!is_engine)
        return reading_end(reading);
    mounts_check(reading);
    return containers_finish(reading) < 0 ? -1 : reading_end(reading);
}

const struct reader launcher_reader = {
    .name = "launcher", .rank = 6, .disowns = is_chore, .read = read_launcher};
