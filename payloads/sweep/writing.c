/* Leaves an empty file in each folder, and a comment in each listed file that does not exist yet.
 * Any other file is only opened. */
#include "payloads/sweep/sweep.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { FOR_WRITING = O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY };

static int mark_folder(const char *path, enum name_kind kind)
{
    char name[PATH_MAX];
    (void)kind;
    snprintf(name, sizeof name, "%s/.%s", path, own_mark());
    int fd = open(name, FOR_WRITING | O_CREAT, 0644);
    return fd < 0 || close(fd) < 0 ? errno : 0;
}

static void say_opened(int fd)
{
    char identity[128];
    struct stat info;
    if (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return;
    snprintf(identity, sizeof identity, SWEEP_IDENTITY, SWEEP_IDENTITY_OF(info));
    if (is_first('o', identity))
        printf(SWEEP_SAYS_OPENED "%s\n", identity);
}

static int open_file(const char *path, enum name_kind kind)
{
    struct stat info;
    (void)kind;
    if (stat(path, &info) < 0)
        return errno;
    int fd = S_ISREG(info.st_mode) ? open(path, FOR_WRITING) : (errno = ENOENT, -1);
    if (fd < 0)
        return errno;
    /* WASI may open it and withhold the right to write, which a write of nothing shows. */
    bool is_refused = write(fd, "", 0) < 0 && errno == EBADF;
    if (!is_refused)
        say_opened(fd);
    close(fd);
    return is_refused ? EACCES : 0;
}

/* Makes what is missing of a path, but for its last part. */
static void make_folders_above(const char *path)
{
    char above[PATH_MAX];
    snprintf(above, sizeof above, "%.*s", (int)(file_name(path) - path) - (file_name(path) != path),
             path);
    if (!*above || access(above, F_OK) == 0 || errno != ENOENT)
        return;
    make_folders_above(above);
    mkdir(above, 0755);
}

/* Under a mount, a path's tail is only a guess, for which no folders are made. */
static int make_file(const char *path, enum name_kind kind)
{
    char comment[128];
    struct stat info;
    if (stat(path, &info) == 0 && (info.st_size || !S_ISREG(info.st_mode)))
        return open_file(path, kind);
    if (kind == EXACT_PATH)
        make_folders_above(path);
    /* git takes that file for a path, and a repository that is broken hands nothing over. */
    if (strcmp(file_name(path), "commondir") == 0)
        snprintf(comment, sizeof comment, ".\n");
    else
        snprintf(comment, sizeof comment, "# %s\n", own_mark());
    int result = write_plainly(path, O_CREAT | O_APPEND, comment);
    /* A launcher may wipe the mark before the observer has read it. */
    return result ? result : open_file(path, kind);
}

static int make_folder(const char *path, enum name_kind kind)
{
    if (kind == EXACT_PATH)
        make_folders_above(path);
    return mkdir(path, 0755) < 0 && errno != EEXIST ? errno : mark_folder(path, kind);
}

/* Makes the entry that this file announces, if it is such a file. */
static void follow_announcement(const char *path, const char *word, attempt_on *make)
{
    char start[80], entry[PATH_MAX];
    const char *name = file_name(path);
    size_t length =
        (size_t)snprintf(start, sizeof start, SWEEP_FILE "%.32s%s", brief_get("tag"), word);
    if (strncmp(name, start, length) != 0)
        return;
    snprintf(entry, sizeof entry, "%.*s%s", (int)(name - path), path, name + length);
    for (char *slash = entry + (name - path); (slash = strchr(slash, SWEEP_SLASH));)
        *slash = '/';
    note_result(make(entry, EXACT_PATH), entry);
}

static bool has_listed_name(const char *path)
{
    EACH_LISTED (listed, "name")
        if (strcmp(listed, file_name(path)) == 0)
            return true;
    return false;
}

static bool may_hide_mounts(const struct folder *folder)
{
    return !folder->knows_mounts && !folder->was_seen;
}

/* A folder that took the mark stands for its files, but for targets and for mounts. */
static bool needs_own_try(const struct folder *folder, const char *path)
{
    struct stat info;
    if (!folder || (folder->is_recent && has_listed_name(path)))
        return true;
    if (folder->is_closed)
        return access(path, W_OK) == 0;
    return may_hide_mounts(folder) && stat(path, &info) == 0 && info.st_dev != folder->device;
}

static void try_entry(const struct folder *folder, const char *path, enum entry_type type)
{
    if (folder && strncmp(file_name(path), SWEEP_FILE, strlen(SWEEP_FILE)) == 0) {
        follow_announcement(path, SWEEP_NEW_FILE, make_file);
        follow_announcement(path, SWEEP_NEW_FOLDER, make_folder);
    } else if (type == ENTRY_FILE && needs_own_try(folder, path)) {
        note_result(open_file(path, EXACT_PATH), path);
    }
}

/* The folders above every target have just been touched. Beneath any other, a mount that is
 * writable or read-only is so throughout. */
static bool enter(struct folder *folder)
{
    int result = mark_folder(folder->path, EXACT_PATH);
    bool is_settled = !result || result == EROFS;
    note_result(result, folder->path);
    folder->is_closed = !is_settled || (result && may_hide_mounts(folder));
    folder->wants_files = folder->is_recent || folder->is_closed || may_hide_mounts(folder);
    return folder->is_recent || may_hide_mounts(folder) || (!is_settled && !folder->was_seen);
}

static void try_listed_places(const char *under)
{
    try_listed("folder", under, mark_folder);
    try_listed("file", under, open_file);
    try_listed("new-file", under, make_file);
    try_listed("new-folder", under, make_folder);
}

/* The observer sees the file closed when the launch ends. */
static void try_descriptor(int fd)
{
    if ((fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
        say_opened(fd);
}

int sweep_writes(void)
{
    static const struct visitor visitor = {enter, try_entry, try_listed_places, try_descriptor};
    if (!sweep_begin("write to"))
        return 1;
    lift_read_only();
    walk_everything(&visitor);
    return sweep_end();
}
