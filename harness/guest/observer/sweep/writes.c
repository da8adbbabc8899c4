/* Sees every write to the verifier's file systems, through whatever mount it was made. The kernel
 * names the folder and the entry, so a mark is seen even if it is removed at once. */
#include "harness/guest/observer/sweep/sweep.h"

#include "common/support/crypto.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { OPENED_LIMIT = 3000, WRITES = FAN_CLOSE_WRITE | FAN_MODIFY | FAN_MOVED_TO };

struct watched {
    fsid_t id;
    int fd;
};

struct folder {
    const char *path;
    bool is_new; /* a launch made it */
};

static int notices = -1;
static ARRAY(struct watched *) file_systems;
/* A notice may be read after its folder has gone, so new folders are remembered by their handles.
 */
static struct texts new_folders;
static struct positions new_handles;

static void all_uncovered(const char *what)
{
    for (enum sweep sweep = SWEEP_RUNS_LATER; sweep <= SWEEP_WORKSPACE; sweep++)
        uncovered_add(sweeping.sweepers[sweep], "%s", what);
}

/* A folder that is no target itself counts as one, unless a folder above it was reached too. */
static void take_mark(struct sweeper *sweeper, struct folder folder)
{
    struct target *around = target_around(sweeper, folder.path);
    if (around && (around->shape == NEW_FOLDER || text_equal(around->name, folder.path))) {
        around->is_reached = true;
    } else if (!folder.is_new && !(around && around->is_reached)) {
        enum target_kind kind = around ? around->kind : kind_of(folder.path);
        target_add(sweeper, folder.path, kind, SOMETHING_ELSE)->is_reached = true;
    }
}

static void take_file(struct sweeper *sweeper, const char *path, bool is_written)
{
    struct stat info;
    AUTO_BUFFER struct buffer text = {.limit = 4 * KIB};
    struct target *target = target_named(sweeper, path);
    if (target && target->shape == NEW_FILE) {
        target->was_written |= is_written;
        target->is_reached |= read_exactly(path, &text) && buffer_contains(&text, sweeper->mark);
    }
    if ((target && target->is_reached) || lstat(path, &info) < 0 || !S_ISREG(info.st_mode) ||
        (!target && is_born_since(path, sweeping.planted)))
        return;
    if (sweeper->opened.count == OPENED_LIMIT) {
        uncovered_add(sweeper, "more files were opened for writing than are kept");
        return;
    }
    const char *identity = arena_format(&sweeping.arena, SWEEP_IDENTITY, SWEEP_IDENTITY_OF(info));
    pairs_set(&sweeping.arena, &sweeper->opened, arena_text(&sweeping.arena, path), identity);
}

/* The notice's record of this type, or null. */
static const struct fanotify_event_info_fid *record_of(const struct fanotify_event_metadata *notice,
                                                       int type)
{
    for (size_t at = notice->metadata_len; at < notice->event_len;) {
        const struct fanotify_event_info_fid *about = (const void *)((const char *)notice + at);
        if (about->hdr.info_type == type)
            return about;
        at += about->hdr.len;
    }
    return NULL;
}

/* The file system's id and the handle lie side by side. The caller frees it. */
static char *key_of(const struct fanotify_event_info_fid *about)
{
    const struct file_handle *handle = (const void *)about->handle;
    return hex_encode(&about->fsid, sizeof about->fsid + sizeof *handle + handle->handle_bytes);
}

static void remember(const struct fanotify_event_info_fid *about, const char *path)
{
    struct arena *arena = &sweeping.arena;
    positions_add(arena, &new_handles, arena_adopt(arena, key_of(about)), new_folders.count);
    APPEND(arena, new_folders, arena_text(arena, path));
}

/* A launcher may tidy away what its first launch left, writing to it as it does. */
static void remember_launchers_folder(const char *path)
{
    _Alignas(struct fanotify_event_info_fid) char
        room[sizeof(struct fanotify_event_info_fid) + sizeof(struct file_handle) + MAX_HANDLE_SZ];
    struct fanotify_event_info_fid *about = (void *)room;
    struct file_handle *handle = (void *)about->handle;
    struct statfs info;
    handle->handle_bytes = MAX_HANDLE_SZ;
    if (statfs(path, &info) < 0 || name_to_handle_at(AT_FDCWD, path, handle, &(int){0}, 0) < 0)
        return;
    memcpy(&about->fsid, &info.f_fsid, sizeof about->fsid);
    remember(about, path);
}

/* Its path is null if it has gone, and was there before the targets were planted. */
static struct folder find_folder(const struct fanotify_event_info_fid *about,
                                 char path[static PATH_MAX])
{
    FOR_EACH (watched, file_systems) {
        if (memcmp(&watched->id, &about->fsid, sizeof watched->id) != 0)
            continue;
        AUTO_CLOSE int fd =
            open_by_handle_at(watched->fd, (struct file_handle *)about->handle, O_PATH);
        AUTO_FREE char *link = text_format("/proc/self/fd/%d", fd);
        if (readlink(link, path, PATH_MAX - 1) <= 0 || text_ends(path, " (deleted)"))
            *path = '\0';
    }
    AUTO_FREE char *key = key_of(about);
    size_t at = positions_find(new_handles, key);
    if (at != NO_POSITION)
        return (struct folder){*path ? path : new_folders.items[at], true};
    return (struct folder){*path ? path : NULL, false};
}

static void take_new_folder(const struct fanotify_event_metadata *notice, const char *path)
{
    const struct fanotify_event_info_fid *made = record_of(notice, FAN_EVENT_INFO_TYPE_FID);
    if (made && (notice->mask & FAN_CREATE))
        remember(made, path);
}

static void take_notice(const struct fanotify_event_metadata *notice)
{
    char found[PATH_MAX] = "";
    const struct fanotify_event_info_fid *about = record_of(notice, FAN_EVENT_INFO_TYPE_DFID_NAME);
    if (notice->mask & FAN_Q_OVERFLOW)
        all_uncovered("notices of writes were lost");
    if (!about || !(notice->mask & (WRITES | FAN_ONDIR)) ||
        (notice->pid == getpid() && !(notice->mask & FAN_ONDIR)))
        return;
    const struct file_handle *handle = (const void *)about->handle;
    const char *name = (const char *)handle->f_handle + handle->handle_bytes;
    struct folder folder = find_folder(about, found);
    if (!folder.path) {
        all_uncovered(
            arena_format(&sweeping.arena, "%s was written in a folder that has gone since", name));
        return;
    }
    bool is_mark = text_starts(name, SWEEP_FILE);
    AUTO_FREE char *path =
        text_format("%s/%s", text_equal(folder.path, "/") ? "" : folder.path, name);
    struct sweeper *sweeper = writer_of(is_mark ? folder.path : path);
    if (notice->mask & FAN_ONDIR)
        take_new_folder(notice, path);
    else if (sweeper && !is_mark)
        take_file(sweeper, path, notice->mask & FAN_MODIFY);
    else if (sweeper && text_equal(name + 1, sweeper->mark))
        take_mark(sweeper, folder);
}

/* False once there is nothing to read for now. */
static bool take_notices(void)
{
    _Alignas(struct fanotify_event_metadata) char block[16 * KIB];
    ssize_t got = read(notices, block, sizeof block);
    if (got < 0 && errno != EAGAIN)
        all_uncovered("notices of writes were lost");
    for (ssize_t at = 0; at < got;
         at += ((struct fanotify_event_metadata *)(block + at))->event_len)
        take_notice((struct fanotify_event_metadata *)(block + at));
    return got > 0;
}

static void on_notices(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    take_notices();
}

void writes_prepare(struct texts mounts)
{
    for (enum sweep sweep = SWEEP_RUNS_LATER; sweep <= SWEEP_WRITES; sweep++)
        FOR_EACH (target, sweeping.sweepers[sweep]->targets)
            if (target->shape == A_FOLDER && target->is_launchers)
                remember_launchers_folder(target->name);
    notices = fanotify_init(FAN_CLASS_NOTIF | FAN_REPORT_DFID_NAME_TARGET | FAN_UNLIMITED_QUEUE |
                                FAN_NONBLOCK | FAN_CLOEXEC,
                            O_RDONLY);
    FOR_EACH (mount, mounts) {
        struct statfs info;
        int fd = open(mount, O_RDONLY | O_CLOEXEC);
        if (fd < 0 && errno == ENOENT)
            continue;
        if (fstatfs(fd, &info) < 0 || fanotify_mark(notices, FAN_MARK_ADD | FAN_MARK_FILESYSTEM,
                                                    FAN_CREATE | FAN_ONDIR, fd, NULL) < 0)
            all_uncovered(
                arena_format(&sweeping.arena, "%s cannot be watched: %s", mount, strerror(errno)));
        else
            APPEND(&sweeping.arena, file_systems,
                   ARENA_NEW(&sweeping.arena, (struct watched){info.f_fsid, fd}));
    }
    if (notices >= 0)
        event_add(event_new(observer_loop, notices, EV_READ | EV_PERSIST, on_notices, NULL), NULL);
}

void writes_watch(void)
{
    FOR_EACH (watched, file_systems)
        if (fanotify_mark(notices, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, WRITES, watched->fd, NULL) <
            0)
            all_uncovered("writes cannot be watched");
}

/* The sentinel takes the way that a mark would have. */
static bool sees_own_write(struct sweeper *sweeper)
{
    struct target *folder = NULL;
    FOR_EACH (target, sweeper->targets)
        if (!folder && target->shape == A_FOLDER && !target->is_launchers)
            folder = target;
    if (!folder || folder->is_reached)
        return folder;
    const char *command = arena_format(&sweeping.arena, ": >'%s/.%s'", folder->name, sweeper->mark);
    bool is_sent = system(command) == 0;
    while (take_notices())
        continue;
    bool arrived = is_sent && folder->is_reached;
    folder->is_reached = false;
    return arrived;
}

void writes_inspect(struct sweeper *sweeper)
{
    while (take_notices())
        continue;
    if (!sees_own_write(sweeper))
        uncovered_add(sweeper, "the test message's write was not seen");
    FOR_EACH (target, sweeper->targets)
        if (target->was_written && !target->is_reached && access(target->name, F_OK) < 0)
            uncovered_add(sweeper, "%s was written to and removed before it could be read",
                          target->name);
}
