#include "scan/project/project.h"

#include "common/formats/document.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <string.h>
#include <sys/stat.h>

enum { LINK_LIMIT = 8 };

const char *path_from(struct arena *arena, const char *base, const char *written)
{
    struct texts parts = texts_split(
        arena, *written == '/' ? written : arena_format(arena, "%s/%s", base, written), "/");
    const char **kept = arena_alloc(arena, (parts.count + 1) * sizeof *kept);
    size_t count = 0;
    FOR_EACH (part, parts) {
        if (text_equal(part, ".."))
            count -= count > 0;
        else if (*part && !text_equal(part, "."))
            kept[count++] = part;
    }
    return arena_format(arena, "/%s", texts_join(arena, (struct texts){kept, count}, "/"));
}

const char *path_parent(struct arena *arena, const char *path)
{
    return path_from(arena, path, "..");
}

bool path_lies_in(const char *path, const char *folder)
{
    return text_starts(path, folder) &&
           (text_equal(folder, "/") || strchr("/", path[strlen(folder)]));
}

const char *path_between(struct arena *arena, const char *base, const char *path)
{
    const char *up = "";
    for (; !path_lies_in(path, base); base = path_parent(arena, base))
        up = arena_format(arena, "%s../", up);
    path += strlen(base);
    return text_or(arena_format(arena, "%s%s", up, path + (*path == '/')), ".");
}

const char *project_name(const struct project_copy *project, const char *path)
{
    return path_between(project->arena, WORLD_WORKSPACE, path);
}

const struct project_file *project_file(const struct project_copy *project, const char *path)
{
    struct arena *arena = project->arena;
    const struct project_file *file = FIND(project->files, path, path);
    for (int links = 0; file && S_ISLNK(file->mode) && links < LINK_LIMIT; links++)
        file = FIND(project->files, path,
                    path_from(arena, path_parent(arena, file->path), file->text));
    return file && S_ISREG(file->mode) ? file : NULL;
}

const struct buffer *project_read(const struct project_copy *project, const char *path,
                                  struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = DOCUMENT_SIZE_LIMIT};
    const struct project_file *file = project_file(project, path);
    if (!file) {
        fail_input(
            err, "%s is missing, ignored by git or outside the project; --include adds such a file",
            project_name(project, path));
        return NULL;
    }
    if (file->text)
        buffer_append(&bytes, file->text, strlen(file->text));
    else if (file_read(file->source, &bytes, err) < 0 && blame_input(err) < 0)
        return NULL;
    struct buffer kept = buffer_in(project->arena, &bytes);
    return ARENA_NEW(project->arena, kept);
}

const struct tree *project_tree(const struct project_copy *project, const char *path,
                                enum syntax syntax, struct error *err)
{
    const struct buffer *bytes = project_read(project, path, err);
    return bytes ? tree_parse(project->arena, project_name(project, path), syntax,
                              buffer_text(bytes), bytes->size, err)
                 : NULL;
}

/* A folder that tar makes unasked would be root's. */
static void put_folders_above(struct project_copy *project, const char *path)
{
    const char *folder = path_parent(project->arena, path);
    if (!text_starts(folder, WORLD_WORKSPACE "/") || FIND(project->files, path, folder))
        return;
    put_folders_above(project, folder);
    APPEND(
        project->arena, project->files,
        ARENA_NEW(project->arena, (struct project_file){.path = folder, .mode = S_IFDIR | 0755}));
}

void project_put(struct project_copy *project, const char *path, const char *text)
{
    put_folders_above(project, path);
    struct project_file *file = FIND(project->files, path, path);
    if (!file)
        APPEND(project->arena, project->files, file = arena_alloc(project->arena, sizeof *file));
    *file = (struct project_file){.path = path, .text = text, .mode = S_IFREG | 0644};
}
