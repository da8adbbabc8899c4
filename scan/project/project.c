#include "scan/project/project.h"

#include "common/formats/document.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LINK_LIMIT = 8 };

const char *path_from(struct arena *arena, const char *base, const char *written)
{
    AUTO_ARENA struct arena own = {0};
    struct texts parts = texts_split(
        &own, *written == '/' ? written : arena_format(&own, "%s/%s", base, written), "/");
    const char **kept = arena_alloc(&own, (parts.count + 1) * sizeof *kept);
    size_t count = 0;
    FOR_EACH (part, parts) {
        if (text_equal(part, ".."))
            count -= count > 0;
        else if (*part && !text_equal(part, "."))
            kept[count++] = part;
    }
    return arena_format(arena, "/%s", texts_join(&own, (struct texts){kept, count}, "/"));
}

const char *path_parent(struct arena *arena, const char *path)
{
    return path_from(arena, path, "..");
}

const char *path_between(struct arena *arena, const char *base, const char *path)
{
    const char *up = "";
    for (; !path_lies_in(path, base); base = path_parent(arena, base))
        up = arena_format(arena, "%s../", up);
    path += strlen(base);
    return text_or(arena_format(arena, "%s%s", up, path + (*path == '/')), ".");
}

const char *shell_word(struct arena *arena, const char *text)
{
    return arena_adopt(arena, text_shell_word(text));
}

const char *path_word(struct arena *arena, const char *name)
{
    return shell_word(arena, arena_format(arena, "%s%s", *name == '-' ? "./" : "", name));
}

const char *name_beside(struct arena *arena, const char *name, const char *other)
{
    return arena_format(arena, "%.*s%s", (int)(basename(name) - name), name, other);
}

const char *project_name(const struct project_copy *project, const char *path)
{
    return path_between(project->arena, project->base, path);
}

const char *project_source(const struct project_copy *project, const char *path)
{
    return path_from(project->arena, project->root, project_name(project, path));
}

static struct project_file *entry_at(const struct project_copy *project, const char *path)
{
    size_t at = positions_find(project->positions, path);
    return at == NO_POSITION ? NULL : project->files.items[at];
}

void project_add(struct project_copy *project, struct project_file *file)
{
    positions_add(project->arena, &project->positions, file->path, project->files.count);
    APPEND(project->arena, project->files, file);
}

const char *project_resolve(const struct project_copy *project, const char *path)
{
    struct arena *arena = project->arena;
    const char *done = "/";
    for (int links = 0; *(path += strspn(path, "/"));) {
        size_t length = strcspn(path, "/");
        const char *next = path_from(arena, done, arena_format(arena, "%.*s", (int)length, path));
        const struct project_file *file = entry_at(project, next);
        path += length;
        if (!file || !S_ISLNK(file->mode)) {
            done = next;
            continue;
        }
        if (++links > LINK_LIMIT)
            return NULL;
        done = *file->text == '/' ? "/" : done;
        path = arena_format(arena, "%s%s", file->text, path);
    }
    return done;
}

const struct project_file *project_file(const struct project_copy *project, const char *path)
{
    const char *resolved = project_resolve(project, path);
    const struct project_file *file = resolved ? entry_at(project, resolved) : NULL;
    return file && S_ISREG(file->mode) ? file : NULL;
}

int project_contents(const struct project_file *file, struct buffer *out, struct error *err)
{
    if (!file->text)
        return file_read(file->source, out, err);
    buffer_append(out, file->text, strlen(file->text));
    return 0;
}

char *project_digest(const struct project_file *file)
{
    struct stat info;
    if (file->text)
        return sha256_hex(file->text, strlen(file->text));
    char *digest = sha256_file(file->source);
    if (lstat(file->source, &info) == 0 && info.st_ctim.tv_sec == file->changed.tv_sec &&
        info.st_ctim.tv_nsec == file->changed.tv_nsec)
        return digest;
    free(digest);
    return NULL;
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
    if (project_contents(file, &bytes, err) < 0 && blame_input(err) < 0)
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
    if (!text_starts(folder, WORLD_HOME "/") || text_equal(folder, WORLD_WORKSPACE) ||
        entry_at(project, folder))
        return;
    put_folders_above(project, folder);
    project_add(project, ARENA_NEW(project->arena,
                                   (struct project_file){.path = folder, .mode = S_IFDIR | 0755}));
}

void project_put(struct project_copy *project, const char *path, const char *text)
{
    struct project_file put = {.path = path, .text = text, .mode = S_IFREG | 0644};
    struct project_file *file = entry_at(project, path);
    put_folders_above(project, path);
    if (file)
        *file = put;
    else
        project_add(project, ARENA_NEW(project->arena, put));
}

void project_change(struct project_copy *project, const char *path, const char *text)
{
    const struct project_file *before = entry_at(project, path);
    bool is_program = before ? before->mode & S_IXUSR : text_ends(path, ".sh");
    project_put(project, path, text);
    entry_at(project, path)->mode = S_IFREG | (is_program ? 0755 : 0644);
}

static struct texts paths_moved(const struct project_copy *project, struct texts paths,
                                const char *base)
{
    struct texts moved = {0};
    FOR_EACH (path, paths)
        APPEND(project->arena, moved, path_from(project->arena, base, project_name(project, path)));
    return moved;
}

struct project_copy *project_moved(const struct project_copy *project, const char *folder)
{
    struct arena *arena = project->arena;
    struct project_copy *moved =
        ARENA_NEW(arena, (struct project_copy){.arena = arena,
                                               .root = project->root,
                                               .folder = project->folder,
                                               .base = path_from(arena, WORLD_WORKSPACE, folder),
                                               .is_in_repository = project->is_in_repository,
                                               .included = project->included,
                                               .notes = *texts_copy(arena, &project->notes)});
    FOR_EACH (file, project->files) {
        struct project_file *copy = ARENA_NEW(arena, *file);
        copy->path = path_from(arena, moved->base, project_name(project, file->path));
        put_folders_above(moved, copy->path);
        if (!entry_at(moved, copy->path))
            project_add(moved, copy);
    }
    moved->skipped = paths_moved(project, project->skipped, moved->base);
    moved->ignored = paths_moved(project, project->ignored, moved->base);
    moved->untracked = paths_moved(project, project->untracked, moved->base);
    APPEND(arena, moved->notes,
           arena_format(arena,
                        "A sandbox mounts a folder around the project, which therefore lies in %s "
                        "in the workspace. That folder's other files were not copied.",
                        folder));
    return moved;
}
