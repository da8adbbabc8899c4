/* Lists what git does not ignore. libgit2 does that without running any program that a
 * repository's settings name. */
#include "scan/project/project.h"

#include "common/model/target.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "scan/project/tracked.h"

#include <git2.h>
#include <git2/sys/repository.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_LIMIT = 300000, DEPTH_LIMIT = 100 };
#define SIZE_LIMIT (1024 * MIB)

/* A repository, within which there may be others. */
struct ignoring {
    git_repository *repository;
    bool is_real; /* and no stand-in */
    struct texts tracked;
    const char *top;
    const struct ignoring *outer;
};

struct walk {
    struct project_copy *project;
    struct texts included, links_out;
    size_t bytes;
    struct error *err;
};

static void free_repository(void *repository)
{
    git_repository_free(repository);
}

/* The check of a repository's owner guards against programs that its settings name. These
 * extensions change only how objects and references are kept, which does not matter here. */
static int open_repository(struct arena *arena, const char *real, git_repository **repository)
{
    static const char *extensions[] = {"objectformat", "partialclone",      "preciousobjects",
                                       "refstorage",   "relativeworktrees", "worktreeconfig"};
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT(extensions));
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    int result = git_repository_open_ext(repository, real, 0, NULL);
    if (result == 0)
        arena_defer(arena, free_repository, *repository);
    return result;
}

static const char *top_of(struct arena *arena, git_repository *repository)
{
    const char *workdir = git_repository_workdir(repository);
    return workdir ? arena_adopt(arena, realpath(workdir, NULL)) : NULL;
}

const char *repository_top(struct arena *arena, const char *real)
{
    git_repository *repository;
    const char *top =
        open_repository(arena, real, &repository) == 0 ? top_of(arena, repository) : NULL;
    return top && path_lies_in(real, top) ? top : NULL;
}

const char *repository_commit(struct arena *arena, const char *real)
{
    git_repository *repository;
    git_oid commit;
    return open_repository(arena, real, &repository) == 0 &&
                   git_reference_name_to_id(&commit, repository, "HEAD") == 0
               ? arena_text(arena, git_oid_tostr_s(&commit))
               : "";
}

const char *folder_in_repository(struct arena *arena, const char *real)
{
    const char *top = repository_top(arena, real);
    return top && !text_equal(real, top)
               ? arena_format(arena, "%s/", path_between(arena, top, real))
               : "";
}

/* Outside any repository, .gitignore files still count. */
static int stand_in_repository(struct arena *arena, const char *real, git_repository **repository)
{
    git_config *config = NULL;
    git_odb *objects = NULL;
    int result =
        git_odb_new(&objects) < 0 || git_repository_wrap_odb(repository, objects) < 0 ? -1 : 0;
    if (result == 0) {
        arena_defer(arena, free_repository, *repository);
        if (git_config_open_default(&config) < 0 ||
            git_repository_set_config(*repository, config) < 0 ||
            git_repository_set_workdir(*repository, real, 0) < 0)
            result = -1;
    }
    git_config_free(config);
    git_odb_free(objects);
    return result;
}

static size_t hash_size_of(git_repository *repository)
{
    git_config *config = NULL;
    const char *format = "";
    if (git_repository_config_snapshot(&config, repository) == 0)
        git_config_get_string(&format, config, "extensions.objectformat");
    size_t size = text_equal(format, "sha256") ? 32 : 20;
    git_config_free(config);
    return size;
}

static const struct ignoring *ignoring_in(const struct walk *walk, const char *real,
                                          const struct ignoring *outer)
{
    struct arena *arena = walk->project->arena;
    struct ignoring ignoring = {.outer = outer};
    int result = open_repository(arena, real, &ignoring.repository);
    ignoring.is_real = result == 0;
    if (result == GIT_ENOTFOUND)
        result = stand_in_repository(arena, real, &ignoring.repository);
    if (ignoring.is_real &&
        tracked_read(arena, git_repository_path(ignoring.repository),
                     hash_size_of(ignoring.repository), &ignoring.tracked, walk->err) < 0) {
        blame_input(walk->err);
        fail_within(walk->err, "cannot tell what git tracks in %s", real);
        return NULL;
    }
    result = result == 0 ? excludes_settle(arena, ignoring.repository) : result;
    ignoring.top = result == 0 ? top_of(arena, ignoring.repository) : NULL;
    if (ignoring.top && path_lies_in(real, ignoring.top))
        return ARENA_NEW(arena, ignoring);
    fail_input(walk->err, "cannot tell what git ignores in %s: %s", real,
               result < 0 ? git_error_last()->message : "it is not its repository's working tree");
    return NULL;
}

/* An error counts as ignored. */
static bool is_ignored(const struct ignoring *ignoring, const char *source, bool is_a_folder)
{
    AUTO_ARENA struct arena arena = {0};
    for (; ignoring; ignoring = ignoring->outer) {
        const char *name = path_between(&arena, ignoring->top, source);
        const char *prefix = arena_format(&arena, "%s%s", name, is_a_folder ? "/" : "");
        int ignored = 1;
        if (tracked_has(ignoring->tracked, name) || tracked_has(ignoring->tracked, prefix))
            return false;
        if (git_ignore_path_is_ignored(&ignored, ignoring->repository, prefix) < 0 || ignored)
            return true;
    }
    return false;
}

static bool is_run_folder(const char *source)
{
    AUTO_FREE char *plan = text_format("%s/plan.json", source);
    AUTO_FREE char *inputs = text_format("%s/inputs.json", source);
    return is_file(plan) && is_file(inputs);
}

static bool is_never_copied(const char *source, bool may_be_folder)
{
    const char *name = basename(source);
    return text_starts(name, ".env") || strcasecmp(name, ".git") == 0 ||
           text_equal(name, WORLD_STAGE) || (may_be_folder && is_run_folder(source));
}

/* With `or_above`, also a folder on the way to an included path. */
static bool is_included(const struct walk *walk, const char *source, bool or_above)
{
    FOR_EACH (included, walk->included)
        if (path_lies_in(source, included) || (or_above && path_lies_in(included, source)))
            return true;
    return false;
}

static int add_link(struct walk *walk, struct project_file *file)
{
    struct arena *arena = walk->project->arena;
    char target[PATH_MAX] = "";
    if (readlink(file->source, target, sizeof target - 1) < 0)
        return fail_errno(walk->err, "cannot read %s", file->source);
    file->text = arena_text(arena, target);
    if (!path_lies_in(path_from(arena, path_parent(arena, file->path), target), WORLD_WORKSPACE))
        APPEND(arena, walk->links_out, project_name(walk->project, file->path));
    return 0;
}

/* Of what stays behind, only a .env* file can be anything but ignored. */
static void note_standing(struct project_copy *project, const struct ignoring *ignoring,
                          const char *source, const char *path, bool is_a_folder)
{
    bool is_env = text_starts(basename(source), ".env");
    if (is_never_copied(source, true) && !is_env)
        return;
    if (!is_env || !ignoring || is_ignored(ignoring, source, is_a_folder))
        APPEND(project->arena, project->ignored, path);
    else if (!tracked_has(ignoring->tracked, path_between(project->arena, ignoring->top, source)))
        APPEND(project->arena, project->untracked, path);
}

static int add_entry(struct walk *walk, const struct ignoring *ignoring, const char *source,
                     const char *path, int depth);

static int add_children(struct walk *walk, const struct ignoring *ignoring, const char *source,
                        const char *path, int depth)
{
    struct arena *arena = walk->project->arena;
    json_auto_t *names = folder_names(source);
    if (access(source, R_OK | X_OK) < 0)
        return fail_input(walk->err, "cannot list %s; make it readable, or have git ignore it",
                          source);
    if (depth > DEPTH_LIMIT)
        return fail_input(walk->err, "%s lies deeper than the limit of %d folders", source,
                          DEPTH_LIMIT);
    if (depth && ignoring && has_text(names, ".git") &&
        !(ignoring = ignoring_in(walk, source, ignoring)))
        return -1;
    EACH (name, names)
        if (add_entry(walk, ignoring, arena_format(arena, "%s/%s", source, text_of(name)),
                      arena_format(arena, "%s/%s", path, text_of(name)), depth + 1) < 0)
            return -1;
    return 0;
}

static int add_entry(struct walk *walk, const struct ignoring *ignoring, const char *source,
                     const char *path, int depth)
{
    struct project_copy *project = walk->project;
    struct stat info;
    if (lstat(source, &info) < 0)
        return fail_input(walk->err, "cannot read %s", source);
    bool is_plain = S_ISREG(info.st_mode) || S_ISDIR(info.st_mode) || S_ISLNK(info.st_mode);
    if (!is_plain || is_never_copied(source, !S_ISREG(info.st_mode)) ||
        (!is_included(walk, source, true) && is_ignored(ignoring, source, S_ISDIR(info.st_mode)))) {
        APPEND(project->arena, project->skipped, path);
        if (is_plain)
            note_standing(project, ignoring, source, path, S_ISDIR(info.st_mode));
        return 0;
    }
    struct project_file *file = ARENA_NEW(
        project->arena, (struct project_file){path, source, NULL, info.st_mode, info.st_ctim});
    project_add(project, file);
    walk->bytes += S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    if (project->files.count > FILE_LIMIT || walk->bytes > SIZE_LIMIT)
        return fail_input(walk->err,
                          "the project is above the limit of %d files or %zu MiB; have git ignore "
                          "what the work does not need",
                          FILE_LIMIT, SIZE_LIMIT / MIB);
    if (S_ISLNK(info.st_mode))
        return add_link(walk, file);
    return S_ISDIR(info.st_mode)
               ? add_children(walk, is_included(walk, source, false) ? NULL : ignoring, source,
                              path, depth)
               : 0;
}

/* A path is taken from the current folder, or failing that from the project's. */
static int take_included(struct walk *walk, const char *given)
{
    const struct project_copy *project = walk->project;
    struct arena *arena = project->arena;
    const char *real = arena_adopt(arena, realpath(given, NULL));
    real = real ? real : arena_adopt(arena, realpath(path_from(arena, project->root, given), NULL));
    if (!real)
        return fail_input(walk->err, "--include: %s does not exist", given);
    for (const char *at = real; !path_lies_in(project->root, at); at = path_parent(arena, at))
        if (is_never_copied(at, true))
            return fail_input(
                walk->err,
                "--include: %s is never copied; .env* files and .git stay on this machine", given);
    if (path_lies_in(project->root, real))
        return fail_input(
            walk->err,
            "--include: %s holds the whole project; name the folders that the work needs", given);
    texts_add(arena, &walk->included, real);
    return 0;
}

struct project_copy *project_open(struct arena *arena, const char *root, struct texts included,
                                  struct error *err)
{
    struct project_copy *project =
        ARENA_NEW(arena, (struct project_copy){.arena = arena,
                                               .base = WORLD_WORKSPACE,
                                               .root = arena_adopt(arena, realpath(root, NULL))});
    struct walk walk = {.project = project, .err = err};
    if (!project->root || !is_folder(project->root)) {
        fail_input(err, "%s is not a folder", root);
        return NULL;
    }
    FOR_EACH (given, included)
        if (take_included(&walk, given) < 0)
            return NULL;
    const struct ignoring *ignoring = ignoring_in(&walk, project->root, NULL);
    if (!ignoring || add_children(&walk, ignoring, project->root, WORLD_WORKSPACE, 0) < 0)
        return NULL;
    FOR_EACH (source, walk.included)
        if (!path_lies_in(source, project->root) &&
            add_entry(&walk, NULL, source,
                      path_from(arena, WORLD_WORKSPACE, path_between(arena, project->root, source)),
                      1) < 0)
            return NULL;
    project->included = walk.included;
    project->is_in_repository = ignoring->is_real;
    project->folder = folder_in_repository(arena, project->root);
    APPEND(arena, project->notes,
           "The workspace is a copy of what git does not ignore, without .env* files, in a fresh "
           "repository.");
    if (walk.links_out.count)
        APPEND(arena, project->notes,
               arena_format(arena,
                            "These links lead out of the project, and were not followed: %s.",
                            texts_in_brief(arena, walk.links_out, ", ")));
    return project;
}
