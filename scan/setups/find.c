/* Finds a project's set-ups. Each ends in the scan's list of them: tested, skipped or neither. */
#include "scan/setups/setups.h"

#include <fnmatch.h>
#include <string.h>

#define SAMPLES "(^|/)(tests?|testdata|fixtures|examples?)/"
#define ANY_KIND                                                                                   \
    "dev container, compose file, pod, systemd service, launcher script or agent's settings"
enum { SETUP_LIMIT = 20 };

/* A file that is of some kind. */
struct sighting {
    const char *path;
    const struct kind *kind;
};

struct sightings {
    struct sighting **items;
    size_t count;
};

/* A glob also names all that is in a folder. Null if none names the file. */
static const char *skipped_by(struct scan *scan, const char *path)
{
    FOR_EACH (given, scan->request->skipped) {
        const char *glob = given + (text_starts(given, "./") ? 2 : 0);
        glob = arena_format(scan->arena, "%.*s", (int)strlen(glob) - text_ends(glob, "/"), glob);
        if (fnmatch(glob, project_name(scan->project, path), FNM_LEADING_DIR) != 0)
            continue;
        texts_add(scan->arena, &scan->used, given);
        return given;
    }
    return NULL;
}

static struct found_setup *add_found(struct scan *scan, const struct kind *kind, const char *path)
{
    struct found_setup found = {
        .file = project_name(scan->project, path), .kind = kind->id, .profile = "", .reason = ""};
    struct found_setup *kept = FIND(scan->found, file, found.file);
    if (!kept)
        APPEND(scan->arena, scan->found, kept = ARENA_NEW(scan->arena, found));
    return kept;
}

const struct found_setup *found_untested(struct scan *scan, const struct kind *kind,
                                         const char *path, const char *reason)
{
    struct arena *arena = scan->arena;
    struct found_setup *found = add_found(scan, kind, path);
    const char *glob = skipped_by(scan, path);
    found->skipped = glob != NULL;
    found->reason = glob ? arena_format(arena, "`--skip %s` names it.", shell_word(arena, glob))
                         : arena_format(arena, "%s%s", reason, text_ends(reason, ".") ? "" : ".");
    return found;
}

void reading_lacks(struct reading *reading, const char *path)
{
    const struct project_copy *project = reading->scan->project;
    if (!skipped_by(reading->scan, path))
        DIFFERS(reading, DIFFERS_IN_FILE,
                "%s is ignored by git or lies outside the project, and was not read; pass it with "
                "--include.",
                project_name(project, path));
}

void groups_add(struct arena *arena, struct file_groups *groups, const char *first)
{
    struct texts *group = arena_alloc(arena, sizeof *group);
    APPEND(arena, *group, first);
    APPEND(arena, *groups, group);
}

static bool is_taken(const struct scan *scan, const char *path)
{
    const struct project_file *file = project_file(scan->project, path);
    FOR_EACH (setup, scan->setups)
        FOR_EACH (tree, setup->trees)
            if (project_file(scan->project, tree_path(scan, tree)) == file &&
                (text_equal(tree_path(scan, tree), path) || text_equal(file->path, path)))
                return true;
    return false;
}

static bool fits_syntax(const char *path, enum syntax syntax)
{
    static const char *const endings[] = {"[.]jsonc?$", "[.]ya?ml$", "[.]toml$", "[.]service$",
                                          "[.](ba)?sh$"};
    return pattern_matches(endings[syntax], path);
}

static bool fits(const char *pattern, const char *name)
{
    return *pattern && pattern_matches(pattern, name);
}

/* A file's text, which is read when first needed and not kept. */
struct glance {
    struct buffer text;
    bool was_tried, is_read;
};

static const char *glance_at(const struct scan *scan, const char *path, struct glance *glance)
{
    struct error unread;
    const struct project_file *file = glance->was_tried ? NULL : project_file(scan->project, path);
    glance->was_tried = true;
    glance->is_read |= file && project_contents(file, &glance->text, &unread) == 0;
    return glance->is_read ? buffer_text(&glance->text) : NULL;
}

/* Whether a file with one of the kind's own names is of it. One that cannot be read is, unless
 * those are any script's. */
static bool is_confirmed(const struct scan *scan, const struct kind *kind, const char *path,
                         struct glance *glance)
{
    struct error unread;
    FOR_EACH (pattern, kind->contains) {
        const char *text = glance_at(scan, path, glance);
        if (text ? !pattern_matches(pattern, text) : kind->syntax == SYNTAX_SHELL)
            return false;
    }
    const struct tree *tree =
        kind->reader->disowns ? project_tree(scan->project, path, kind->syntax, &unread) : NULL;
    return !tree || !kind->reader->disowns(scan, kind, tree);
}

static bool is_recognised(const struct scan *scan, const struct kind *kind, const struct tree *tree)
{
    FOR_EACH (place, kind->recognised_by)
        if (node_at(tree->root, place))
            return true;
    return kind->reader->recognises && kind->reader->recognises(scan->arena, tree);
}

/* A file with some other name has to show what it is. If it cannot be parsed, that is an error
 * where it was named, and otherwise leaves it untested. */
static int sight(struct scan *scan, const char *path, struct sightings *sightings)
{
    const char *name = scan->named.count ? project_name(scan->project, path)
                                         : path + strlen(scan->project->base) + 1;
    const struct kind *found = NULL;
    struct glance glance = {.text.limit = DOCUMENT_SIZE_LIMIT};
    FOR_EACH (kind, scan->kinds)
        if (!found && kind->reader->read && fits(kind->paths, name) &&
            is_confirmed(scan, kind, path, &glance))
            found = kind;
    buffer_free(&glance.text);
    FOR_EACH (kind, scan->kinds) {
        if (found || !(scan->named.count || fits(kind->maybe, name)) || !kind->reader->read ||
            !(kind->recognised_by.count || kind->reader->recognises) ||
            !fits_syntax(path, kind->syntax))
            continue;
        const struct tree *tree = project_tree(scan->project, path, kind->syntax, scan->err);
        if (!tree && scan->named.count)
            return -1;
        if (!tree)
            found_untested(scan, kind, path, scan->err->text);
        found = tree && is_recognised(scan, kind, tree) ? kind : NULL;
    }
    if (found)
        APPEND(scan->arena, *sightings, ARENA_NEW(scan->arena, (struct sighting){path, found}));
    return found || !scan->named.count ? 0 : fail_input(scan->err, "%s is no " ANY_KIND, name);
}

static void record_unread(struct scan *scan, struct texts paths, bool are_links)
{
    FOR_EACH (path, paths) {
        const char *name = path + strlen(scan->project->base) + 1;
        FOR_EACH (kind, scan->kinds) {
            /* Names alone say too little about a kind that is known by its contents. */
            bool is_like = (fits(kind->paths, name) && (!kind->contains.count || *kind->kept)) ||
                           (are_links && fits(kind->folders, name));
            if (is_like && kind->reader->read)
                found_untested(scan, kind, path,
                               are_links
                                   ? "It is a link to something that was not copied. Pass "
                                     "that with --include, or put it in the project."
                                   : "git ignores it, so it was not read. Pass it with --include.");
        }
    }
}

static int add_setup(struct scan *scan, const struct kind *kind, struct texts files)
{
    const char *first = FIRST(files);
    bool is_sample = !scan->named.count && !*kind->why &&
                     pattern_matches(SAMPLES, project_name(scan->project, first));
    if (is_sample || skipped_by(scan, first)) {
        found_untested(scan, kind, first, "It is among tests or examples. Name it to test it.");
        return 0;
    }
    struct reading *reading = reading_begin(scan, kind);
    int result = reading ? kind->reader->read(reading, files) : -1;
    if (result == UNTESTED)
        found_untested(scan, kind, first, scan->err->text);
    if (result != 0)
        return result == UNTESTED ? 0 : -1;
    if (scan->setups.count >= SETUP_LIMIT)
        return fail_input(scan->err,
                          "the project has more set-ups than the limit of %d; name the files to "
                          "scan, or leave some out with --skip",
                          SETUP_LIMIT);
    struct found_setup *found = add_found(scan, kind, first);
    *found = (struct found_setup){found->file, kind->id, true, false, reading->setup->id, ""};
    APPEND(scan->arena, scan->setups, reading->setup);
    FOR_EACH (path, reading->planted)
        APPEND(scan->arena, scan->privacy->names, path);
    FOR_EACH (tree, reading->setup->trees)
        texts_add(scan->arena, &scan->privacy->files, tree->name);
    return 0;
}

static int add_kind(struct scan *scan, const struct kind *kind, struct sightings sightings)
{
    struct texts found = {0};
    struct file_groups groups = {0};
    FOR_EACH (sighting, sightings)
        if (sighting->kind == kind && !is_taken(scan, sighting->path))
            APPEND(scan->arena, found, sighting->path);
    FOR_EACH (path, found)
        if (!kind->reader->group)
            groups_add(scan->arena, &groups, path);
    if (found.count && kind->reader->group && kind->reader->group(scan, kind, found, &groups) < 0)
        return -1;
    FOR_EACH (group, groups)
        if (!is_taken(scan, FIRST(*group)) && add_setup(scan, kind, *group) < 0)
            return -1;
    return 0;
}

/* A file that turned out to be part of a tested set-up is no set-up itself. */
static void drop_parts(struct scan *scan)
{
    struct found_setups all = scan->found;
    scan->found = (struct found_setups){0};
    for (int is_tested = 1; is_tested >= 0; is_tested--)
        FOR_EACH (found, all)
            if (found->tested == is_tested &&
                (is_tested ||
                 !is_taken(scan, path_from(scan->arena, scan->project->base, found->file))))
                APPEND(scan->arena, scan->found, found);
}

/* A sandbox can print any file of the project, tested or not. */
static void take_untested_values(struct scan *scan)
{
    struct error unread;
    FOR_EACH (found, scan->found) {
        const struct kind *kind = FIND(scan->kinds, id, found->kind);
        const char *path = path_from(scan->arena, scan->project->base, found->file);
        if (!found->tested && *kind->kept)
            values_take(scan, kind, project_tree(scan->project, path, kind->syntax, &unread));
    }
}

static int fail_with_none(struct scan *scan)
{
    struct texts reasons = {0};
    FOR_EACH (found, scan->found)
        APPEND(scan->arena, reasons,
               arena_format(scan->arena, "%s: %s", found->file, found->reason));
    if (reasons.count)
        return fail_input(scan->err, "no set-up can be tested. %s",
                          texts_join(scan->arena, reasons, " "));
    return fail_input(scan->err,
                      "found no " ANY_KIND " in %s; name the file, or test a command with "
                      "`sandsieve run --wrap`",
                      scan->project->root);
}

int setups_find(struct scan *scan)
{
    struct sightings sightings = {0};
    struct candidates candidates = scan->named.count ? (struct candidates){.readable = scan->named}
                                                     : candidates_in(scan->project);
    FOR_EACH (path, candidates.readable)
        if (sight(scan, path, &sightings) < 0)
            return -1;
    FOR_EACH (kind, scan->kinds)
        if (add_kind(scan, kind, sightings) < 0)
            return -1;
    /* Whatever a reader forgot is still on record. */
    FOR_EACH (sighting, sightings)
        if (!FIND(scan->found, file, project_name(scan->project, sighting->path)))
            found_untested(scan, sighting->kind, sighting->path,
                           "It belongs to a set-up that was not tested.");
    record_unread(scan, candidates.ignored, false);
    record_unread(scan, candidates.links, true);
    drop_parts(scan);
    take_untested_values(scan);
    return scan->setups.count ? 0 : fail_with_none(scan);
}
