/* Lists every file that may be a set-up, also where links and git's rules would hide one. */
#include "scan/setups/setups.h"

#include "common/support/file.h"

#include <string.h>
#include <sys/stat.h>

#define OTHER_PEOPLES "(^|/)(node_modules|vendor|third_party)/"
/* A tool keeps its settings at most this far down in its hidden folder. */
enum { IGNORED_DEPTH = 2, LINKED_LIMIT = 100000 };

static bool is_looked_at(const struct project_copy *project, const char *path)
{
    return path_lies_in(path, project->base) &&
           !pattern_matches(OTHER_PEOPLES, path + strlen(project->base));
}

/* Only names are read, and no link is followed. */
static void add_ignored(const struct project_copy *project, struct texts *ignored, const char *path,
                        int depth)
{
    struct stat info;
    if (!is_looked_at(project, path) || text_ends(path, "/.git"))
        return;
    APPEND(project->arena, *ignored, path);
    if (depth == IGNORED_DEPTH || (!depth && *basename(path) != '.'))
        return;
    const char *source = project_source(project, path);
    json_auto_t *names =
        lstat(source, &info) == 0 && S_ISDIR(info.st_mode) ? folder_names(source) : NULL;
    EACH (name, names)
        add_ignored(project, ignored, arena_format(project->arena, "%s/%s", path, text_of(name)),
                    depth + 1);
}

/* A tool finds its files by the link's name. Other folders' files are found where they are. */
static void add_link(const struct project_copy *project, struct candidates *candidates,
                     const char *link)
{
    struct arena *arena = project->arena;
    const char *target = project_resolve(project, link);
    if (!target || positions_find(project->positions, target) == NO_POSITION) {
        APPEND(arena, candidates->links, link);
        return;
    }
    if (!strstr(link + strlen(project->base), "/.") || path_lies_in(link, target))
        return;
    FOR_EACH (file, project->files)
        if (!S_ISDIR(file->mode) && path_lies_in(file->path, target) &&
            candidates->readable.count < project->files.count + LINKED_LIMIT)
            APPEND(arena, candidates->readable,
                   arena_format(arena, "%s%s", link, file->path + strlen(target)));
    FOR_EACH (path, project->skipped)
        if (path_lies_in(path, target))
            APPEND(arena, candidates->ignored,
                   arena_format(arena, "%s%s", link, path + strlen(target)));
}

struct candidates candidates_in(const struct project_copy *project)
{
    struct candidates candidates = {0};
    FOR_EACH (file, project->files) {
        if (S_ISDIR(file->mode) || !is_looked_at(project, file->path))
            continue;
        if (S_ISLNK(file->mode) && !project_file(project, file->path))
            add_link(project, &candidates, file->path);
        else
            APPEND(project->arena, candidates.readable, file->path);
    }
    FOR_EACH (path, project->skipped)
        add_ignored(project, &candidates.ignored, path, 0);
    return candidates;
}
