/* Tar archives: the one that carries the project, and those that hold images. */
#include "scan/project/project.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIXED_TIME = 1000000000, BLOCK = 65536 };

static int write_header(struct archive *archive, const struct project_file *file, off_t size)
{
    struct archive_entry *entry = must(archive_entry_new());
    archive_entry_set_pathname(entry, file->path + 1);
    archive_entry_set_mode(entry, (file->mode & S_IFMT) | (file->mode & S_IXUSR ? 0755 : 0644));
    archive_entry_set_uid(entry, path_lies_in(file->path, "/etc") ? 0 : WORLD_UID);
    archive_entry_set_gid(entry, archive_entry_uid(entry));
    archive_entry_set_mtime(entry, FIXED_TIME, 0);
    archive_entry_set_size(entry, size);
    if (S_ISLNK(file->mode))
        archive_entry_set_symlink(entry, file->text);
    int result = archive_write_header(archive, entry);
    archive_entry_free(entry);
    return result == ARCHIVE_OK ? 0 : -1;
}

static int write_file(struct archive *archive, const struct project_file *file)
{
    if (!S_ISREG(file->mode))
        return write_header(archive, file, 0);
    if (file->text)
        return write_header(archive, file, (off_t)strlen(file->text)) < 0 ||
                       archive_write_data(archive, file->text, strlen(file->text)) < 0
                   ? -1
                   : 0;
    char block[BLOCK];
    struct stat info;
    AUTO_CLOSE int fd = open(file->source, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) < 0 || write_header(archive, file, info.st_size) < 0)
        return -1;
    for (ssize_t size; (size = read(fd, block, sizeof block));)
        if (size < 0 || archive_write_data(archive, block, (size_t)size) < 0)
            return -1;
    return 0;
}

int project_pack(const struct project_copy *project, const char *path, struct error *err)
{
    struct archive *archive = must(archive_write_new());
    archive_write_set_format_gnutar(archive);
    int result = archive_write_open_filename(archive, path) == ARCHIVE_OK
                     ? 0
                     : fail_errno(err, "cannot write %s", path);
    FOR_EACH (file, project->files)
        if (result == 0 && write_file(archive, file) < 0)
            result = fail_errno(err, "cannot copy %s", text_or(file->source, file->path));
    if (archive_write_close(archive) != ARCHIVE_OK && result == 0)
        result = fail_errno(err, "cannot write %s", path);
    archive_write_free(archive);
    return result;
}

/* A JSON file in the archive, or null. */
static json_t *member_of(const char *path, const char *wanted)
{
    struct archive *archive = must(archive_read_new());
    struct archive_entry *entry;
    json_t *value = NULL;
    AUTO_FREE char *text = must(malloc(MIB));
    archive_read_support_format_tar(archive);
    archive_read_support_filter_gzip(archive);
    bool is_open = archive_read_open_filename(archive, path, BLOCK) == ARCHIVE_OK;
    while (is_open && !value && archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        const char *name = text_or(archive_entry_pathname(entry), "");
        ssize_t size = text_equal(name + strspn(name, "./"), wanted)
                           ? archive_read_data(archive, text, MIB)
                           : 0;
        value = size > 0 ? json_loadb(text, (size_t)size, 0, NULL) : NULL;
    }
    archive_read_free(archive);
    return value;
}

int image_inspect(struct arena *arena, const char *path, struct image_facts *facts,
                  struct error *err)
{
    json_auto_t *manifest = member_of(path, "manifest.json");
    const json_t *image = json_array_get(manifest, 0);
    if (json_array_size(manifest) != 1)
        return fail_input(
            err, "--image: %s is not an archive of one image, as `docker save` writes it", path);
    json_auto_t *config = member_of(path, get_text(image, "Config"));
    facts->metadata =
        arena_text(arena, get_text(get_at(config, "config/Labels"), "devcontainer.metadata"));
    const json_t *history = get_member(config, "history");
    facts->architecture = arena_text(arena, get_text(config, "architecture"));
    facts->ends_with_label =
        strstr(get_text(json_array_get(history, json_array_size(history) - 1), "created_by"),
               "LABEL devcontainer.metadata=");
    EACH (variable, get_at(config, "config/Env"))
        APPEND(arena, facts->settings, arena_text(arena, text_of(variable)));
    EACH_MEMBER (name, label, get_at(config, "config/Labels"))
        if (!text_equal(name, "devcontainer.metadata"))
            APPEND(arena, facts->settings, arena_format(arena, "%s=%s", name, text_of(label)));
    EACH (name, get_member(image, "RepoTags"))
        APPEND(arena, facts->names, arena_text(arena, text_of(name)));
    return 0;
}
