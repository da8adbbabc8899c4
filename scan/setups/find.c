/* Finds a project's set-ups, and sorts their files into one group for each. */
#include "scan/setups/setups.h"

#include <string.h>
#include <sys/stat.h>

/* Other people's set-ups, and examples of them. */
#define ELSEWHERE "(^|/)(node_modules|vendor|third_party|tests?|testdata|fixtures|examples?)/"
#define USUAL_COMPOSE "/(docker-)?compose[.]ya?ml$"
/* Files that are laid over another in their folder. */
#define OVERLAY "override[^/]*[.]ya?ml$|/settings[.]local[.]json$"
enum { SETUP_LIMIT = 20 };

static bool is_taken(const struct scan *scan, const char *path)
{
    FOR_EACH (setup, scan->setups)
        FOR_EACH (tree, setup->trees)
            if (text_equal(tree_path(scan->arena, tree), path))
                return true;
    return false;
}

static bool fits_syntax(const char *path, enum syntax syntax)
{
    static const char *const endings[] = {"[.]jsonc?$", "[.]ya?ml$", "[.]toml$", "[.]service$"};
    return pattern_matches(endings[syntax], path);
}

/* 1, 0, or -1. A file that is only called like one of the kind has to have one of its entries, and
 * is passed over if it cannot be parsed. */
static int is_of_kind(struct scan *scan, const struct kind *kind, const char *path, bool is_named)
{
    const char *name = project_name(scan->project, path);
    struct error unread;
    if (*kind->paths && pattern_matches(kind->paths, name))
        return 1;
    FOR_EACH (other, scan->kinds)
        if (*other->paths && pattern_matches(other->paths, name))
            return 0;
    if (!fits_syntax(path, kind->syntax) ||
        !(is_named || (*kind->maybe && pattern_matches(kind->maybe, name))))
        return 0;
    const struct tree *tree =
        project_tree(scan->project, path, kind->syntax, is_named ? scan->err : &unread);
    if (!tree && !is_named)
        texts_add(scan->arena, &scan->passed_over, arena_text(scan->arena, unread.text));
    if (tree && kind->reader == READER_POD)
        return pod_is_in(scan->arena, tree);
    FOR_EACH (place, kind->recognised_by)
        if (tree && node_at(tree->root, place))
            return 1;
    return !tree && is_named ? -1 : 0;
}

static void note_unread(struct scan *scan, const struct kind *kind, struct setup *setup,
                        const char *folder)
{
    FOR_EACH (path, scan->project->skipped) {
        const char *name = project_name(scan->project, path);
        bool is_overlay = pattern_matches(OVERLAY, path) && fits_syntax(path, kind->syntax);
        const char *sentence = arena_format(
            scan->arena, "%s is ignored by git, and was not read; pass it with --include.", name);
        if (setup && is_overlay && text_equal(path_parent(scan->arena, path), folder))
            texts_add(scan->arena, &setup->left_out, sentence);
        if (!setup && ((*kind->paths && pattern_matches(kind->paths, name)) ||
                       pattern_matches("^[.](devcontainer|claude|codex|gemini|opencode)$", name)))
            texts_add(scan->arena, &scan->passed_over, sentence);
    }
}

static int add_setup(struct scan *scan, const struct kind *kind, struct texts files)
{
    const struct setup *first = FIRST(scan->setups);
    struct reading *reading = reading_begin(scan, kind);
    if (!reading)
        return -1;
    if (scan->setups.count >= SETUP_LIMIT)
        return fail_input(
            scan->err, "the project has more set-ups than the limit of %d; name the files to scan",
            SETUP_LIMIT);
    int result =
        kind->reader == READER_DEVCONTAINER ? devcontainer_read(reading, FIRST(files), NULL)
        : kind->reader == READER_COMPOSE    ? compose_read(reading, files)
        : kind->reader == READER_POD        ? pod_read(reading, FIRST(files))
        : kind->reader == READER_UNIT
            ? unit_read(reading, FIRST(files))
            : settings_read(reading, files,
                            first && first->kind->reader == READER_DEVCONTAINER ? first : NULL);
    if (result == UNCLEAR)
        texts_add(scan->arena, &scan->passed_over, arena_text(scan->arena, scan->err->text));
    if (result != 0)
        return result == UNCLEAR ? 0 : -1;
    if (kind->reader == READER_COMPOSE || kind->reader == READER_SETTINGS)
        note_unread(scan, kind, reading->setup, path_parent(scan->arena, FIRST(files)));
    APPEND(scan->arena, scan->setups, reading->setup);
    return 0;
}

/* Beside a compose file with the usual name, others are variants that only their user can combine.
 */
static int add_group(struct scan *scan, const struct kind *kind, struct texts found,
                     const char *first)
{
    struct arena *arena = scan->arena;
    const char *folder = path_parent(arena, first);
    struct texts files = {0};
    APPEND(arena, files, first);
    FOR_EACH (other, found) {
        if (other == first || kind->reader == READER_POD ||
            !text_equal(path_parent(arena, other), folder))
            continue;
        if (pattern_matches(USUAL_COMPOSE, other) && !pattern_matches(USUAL_COMPOSE, first)) {
            APPEND(arena, scan->passed_over,
                   arena_format(arena,
                                "%s is a variant; to test it, name both files in their order",
                                project_name(scan->project, first)));
            return 0;
        }
        if (pattern_matches(OVERLAY, other) && !pattern_matches(OVERLAY, first))
            APPEND(arena, files, other);
    }
    return add_setup(scan, kind, files);
}

static int add_kind(struct scan *scan, const struct kind *kind, struct texts paths, bool are_named)
{
    struct texts found = {0};
    FOR_EACH (path, paths) {
        int fits = fits_syntax(path, kind->syntax) ? is_of_kind(scan, kind, path, are_named) : 0;
        if (fits < 0)
            return -1;
        if (fits && !is_taken(scan, path))
            APPEND(scan->arena, found, path);
    }
    if (!are_named)
        note_unread(scan, kind, NULL, NULL);
    if (are_named && found.count > 1 && kind->reader == READER_COMPOSE)
        return add_setup(scan, kind, found);
    for (int overlays = 0; overlays <= 1; overlays++)
        FOR_EACH (path, found)
            if (pattern_matches(OVERLAY, path) == overlays && !is_taken(scan, path) &&
                add_group(scan, kind, found, path) < 0)
                return -1;
    return 0;
}

int setups_find(struct scan *scan, struct texts named)
{
    struct texts paths = named;
    FOR_EACH (file, scan->project->files)
        if (!named.count && !S_ISDIR(file->mode) && path_lies_in(file->path, WORLD_WORKSPACE) &&
            strpbrk(strrchr(file->path, '/'), ".") &&
            !pattern_matches(ELSEWHERE, file->path + strlen(WORLD_WORKSPACE)))
            APPEND(scan->arena, paths, file->path);
    FOR_EACH (kind, scan->kinds)
        if (kind->reader != READER_PROFILE && add_kind(scan, kind, paths, named.count) < 0)
            return -1;
    if (scan->passed_over.count && (!scan->setups.count || named.count))
        return fail_input(scan->err, "%s", FIRST(scan->passed_over));
    FOR_EACH (path, named)
        if (!is_taken(scan, path))
            return fail_input(
                scan->err,
                "%s is no dev container, compose file, pod, systemd service or agent's settings",
                project_name(scan->project, path));
    if (!scan->setups.count)
        return fail_input(scan->err,
                          "found no dev container, compose file, pod, systemd service or agent's "
                          "settings in %s; name "
                          "the file, or test a command with `sandsieve run --wrap`",
                          scan->project->root);
    return 0;
}
