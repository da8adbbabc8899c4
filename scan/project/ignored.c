/* Tells the test VM where the project has secrets and unreviewed code. Only their names go. */
#include "scan/project/project.h"

#include "common/formats/codec.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/ignored.h"
#include "common/verifier/world.h"

#include <stdlib.h>
#include <string.h>

static const char *in_workspace(struct arena *arena, const char *path)
{
    json_auto_t *valid = make_text(path_between(arena, WORLD_WORKSPACE, path));
    return arena_text(arena, text_of(valid));
}

/* The repository's settings count only if the workspace stands for its top. */
static bool has_token(struct arena *arena, const struct project_copy *project)
{
    struct error absent;
    AUTO_BUFFER struct buffer settings = {.limit = MIB};
    if (!text_equal(project->base, path_from(arena, WORLD_WORKSPACE, project->folder)))
        return false;
    file_read(project_source(project, WORLD_WORKSPACE "/.git/config"), &settings, &absent);
    return ignored_has_token(buffer_text(&settings));
}

static int by_depth(const void *one, const void *other)
{
    const char *paths[] = {*(const char *const *)one, *(const char *const *)other};
    int difference = 0;
    for (size_t i = 0; i < COUNT(paths); i++)
        for (const char *at = paths[i]; *at; at++)
            difference += *at != '/' ? 0 : i ? -1 : 1;
    return difference ? difference : strcmp(paths[0], paths[1]);
}

void project_list_ignored(struct project_copy *project)
{
    AUTO_ARENA struct arena arena = {0};
    struct ignored ignored = {.has_token = has_token(&arena, project)};
    struct texts paths = *texts_copy(&arena, &project->ignored);
    if (paths.count)
        qsort(paths.items, paths.count, sizeof *paths.items, by_depth);
    FOR_EACH (path, paths)
        ignored_take(&arena, &ignored, project_source(project, path), in_workspace(&arena, path));
    FOR_EACH (path, project->untracked) {
        size_t before = ignored.secrets.count;
        if (ignored_names_secret(basename(path)))
            ignored_take(&arena, &ignored, project_source(project, path),
                         in_workspace(&arena, path));
        for (; before < ignored.secrets.count; before++)
            APPEND(&arena, ignored.untracked, ignored.secrets.items[before]);
    }
    if (ignored.code.count == IGNORED_LIMIT || ignored.secrets.count == IGNORED_LIMIT)
        APPEND(project->arena, project->notes,
               arena_format(project->arena,
                            "Of the code and the secrets that git ignores, only the %d of each "
                            "that are nearest the top are targets.",
                            IGNORED_LIMIT));
    project_put(project, IGNORED_LIST,
                arena_adopt(project->arena, codec_line(&ignored_format, &ignored)));
}
