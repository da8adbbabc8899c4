#include "scan/fix/patch.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "scan/project/project.h"

#include <git2.h>
#include <string.h>
#include <sys/stat.h>

/* libgit2 takes every buffer for a plain file. */
static const char *with_mode(struct arena *arena, const char *patch, const char *mode)
{
    const char *plain = strstr(patch, "100644\n");
    return plain && plain < strstr(patch, "\n@@")
               ? arena_format(arena, "%.*s%s%s", (int)(plain - patch), patch, mode,
                              plain + strlen(mode))
               : patch;
}

static const char *patch_for(struct arena *arena, const char *source, const char *name,
                             const char *text, struct error *err)
{
    AUTO_BUFFER struct buffer old = {.limit = MIB};
    struct stat info = {0};
    git_patch *patch = NULL;
    git_buf written = {0};
    bool exists = lstat(source, &info) == 0;
    if (exists && !S_ISREG(info.st_mode)) {
        fail_input(err, "%s is a link or a folder, which a patch cannot change", name);
        return NULL;
    }
    if (exists && file_read(source, &old, err) < 0)
        return NULL;
    if (strlen(buffer_text(&old)) != old.size) {
        fail_input(err, "%s is not UTF-8; save it as that, and scan again", name);
        return NULL;
    }
    int result = git_patch_from_buffers(&patch, exists ? buffer_text(&old) : NULL, old.size, name,
                                        text, strlen(text), name, NULL);
    if (result < 0 || git_patch_to_buf(&written, patch) < 0)
        result = fail(err, "cannot compare %s: %s", name, git_error_last()->message);
    const char *made = arena_text(arena, text_or(written.ptr, ""));
    git_buf_dispose(&written);
    git_patch_free(patch);
    return result < 0
               ? NULL
               : with_mode(arena, made,
                           (exists ? info.st_mode & S_IXUSR : text_ends(name, ".sh")) ? "100755"
                                                                                      : "100644");
}

const char *patch_make(struct arena *arena, const char *root, struct pairs files, struct error *err)
{
    const char *top = arena_format(arena, "/top/%s", folder_in_repository(arena, root));
    const char *whole = "";
    FOR_EACH (file, files) {
        const char *relative = file->name;
        const char *name = path_between(arena, "/top", path_from(arena, top, relative));
        if (text_starts(name, "../")) {
            fail_input(err, "%s lies outside the repository, where `git apply` changes nothing",
                       relative);
            return NULL;
        }
        const char *part =
            patch_for(arena, path_from(arena, root, relative), name, file->text, err);
        if (!part)
            return NULL;
        whole = arena_format(arena, "%s%s", whole, part);
    }
    return whole;
}
