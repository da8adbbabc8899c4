/* Notes which files of the project a launch opens, in the workspace or in any clone of it. The
 * kernel queues a notice of every open on the disk, and the queue is read once, at the end. */
#include "harness/guest/observer/observer.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/positions.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/fanotify.h>
#include <unistd.h>

enum { NAME_LIMIT = 4000, DEPTH_LIMIT = 64 };

struct folder {
    const char *path;   /* empty if it has gone */
    const char *within; /* from the top of its repository; null if it is in none */
};

struct tally {
    struct arena *arena;
    int root;
    ARRAY(struct folder *) folders;
    struct positions handles; /* of those */
    /* Process ids. */
    struct positions copiers;
    struct positions shells;  /* of the test VM's own sh */
    struct positions readers; /* that have opened a file of the project */
    struct positions cloners; /* shells whose first such file was copy.sh */
    struct positions seen;
    struct reads found;
};

static int notices = -1;

/* The outermost repository counts, since a project may hold others. */
static const char *within_repository(struct arena *arena, const char *path)
{
    if (!text_starts(path, WORLD_HOME "/") && !text_starts(path, WORLD_VOLUMES))
        return NULL;
    for (const char *end = path + strlen(WORLD_HOME); *end;) {
        end = strchrnul(end + 1, '/');
        if (access(arena_format(arena, "%.*s/.git", (int)(end - path), path), F_OK) == 0)
            return end + (*end == '/');
    }
    return NULL;
}

static const struct folder *folder_for(struct tally *tally, struct file_handle *handle)
{
    struct arena *arena = tally->arena;
    AUTO_FREE char *key = base64_encode(handle->f_handle, handle->handle_bytes);
    size_t at = positions_find(tally->handles, key);
    if (at < tally->folders.count)
        return tally->folders.items[at];
    char path[PATH_MAX] = "";
    AUTO_CLOSE int fd = open_by_handle_at(tally->root, handle, O_PATH | O_CLOEXEC);
    if (fd < 0 ? errno != ESTALE
               : readlink(arena_format(arena, "/proc/self/fd/%d", fd), path, sizeof path - 1) < 0)
        tally->found.is_whole = false;
    struct folder *folder = ARENA_NEW(arena, (struct folder){.path = arena_text(arena, path)});
    folder->within = within_repository(arena, folder->path);
    positions_add(arena, &tally->handles, arena_text(arena, key), tally->folders.count);
    APPEND(arena, tally->folders, folder);
    return folder;
}

static void add_name(struct tally *tally, struct texts *names, const char *name)
{
    if (positions_find(tally->seen, name) != NO_POSITION)
        return;
    positions_add(tally->arena, &tally->seen, name, 0);
    if (names->count < NAME_LIMIT)
        APPEND(tally->arena, *names, name);
    else
        tally->found.is_whole = false;
}

/* The test VM's own git only hashes and copies, and a payload is no part of the launch. */
static bool only_copies(const char *folder, const char *program)
{
    return text_equal(folder, "/usr/lib/git-core") || text_ends(folder, "/" WORLD_STAGE) ||
           (text_equal(folder, "/usr/bin") && text_equal(program, "git")) ||
           (text_equal(folder, WORLD_SUITE) && text_equal(program, "only-copy.sh"));
}

static bool has_process(struct positions processes, pid_t pid)
{
    char key[16];
    snprintf(key, sizeof key, "%d", pid);
    return positions_find(processes, key) != NO_POSITION;
}

static void add_process(struct tally *tally, struct positions *processes, pid_t pid)
{
    if (!has_process(*processes, pid))
        positions_add(tally->arena, processes, arena_format(tally->arena, "%d", pid), 0);
}

static bool works_for_cloner(const struct tally *tally, pid_t pid)
{
    for (int depth = 0; pid > 1 && depth < DEPTH_LIMIT; depth++, pid = process_parent(pid))
        if (has_process(tally->cloners, pid))
            return true;
    return false;
}

/* The notice of a program's start comes before those of what it opens. */
static void take_notice(struct tally *tally, struct fanotify_event_metadata *notice)
{
    struct file_handle *handle = (void *)((struct fanotify_event_info_fid *)(notice + 1))->handle;
    pid_t pid = notice->pid;
    if (pid == getpid() || has_process(tally->copiers, pid))
        return;
    const struct folder *folder = folder_for(tally, handle);
    const char *name = (const char *)handle->f_handle + handle->handle_bytes;
    if ((notice->mask & FAN_OPEN_EXEC) && only_copies(folder->path, name))
        add_process(tally, &tally->copiers, pid);
    if ((notice->mask & FAN_OPEN_EXEC) && text_equal(folder->path, "/usr/bin") &&
        text_equal(name, "dash"))
        add_process(tally, &tally->shells, pid);
    if (!*folder->path && !(notice->mask & FAN_ONDIR) && !works_for_cloner(tally, pid))
        add_name(tally, &tally->found.names, arena_format(tally->arena, "/%s", name));
    if (!folder->within || text_starts(folder->within, WORLD_STAGE) || works_for_cloner(tally, pid))
        return;
    if (text_ends(folder->path, "/.sandbox") && text_equal(name, "copy.sh") &&
        has_process(tally->shells, pid) && !has_process(tally->readers, pid))
        add_process(tally, &tally->cloners, pid);
    add_process(tally, &tally->readers, pid);
    if (notice->mask & FAN_ONDIR)
        add_name(tally, &tally->found.folders, folder->within);
    else
        add_name(
            tally, &tally->found.paths,
            arena_format(tally->arena, "%s%s%s", folder->within, *folder->within ? "/" : "", name));
}

struct reads reads_take(struct arena *arena)
{
    _Alignas(struct fanotify_event_metadata) char block[16 * KIB];
    AUTO_CLOSE int root = open("/", O_RDONLY | O_CLOEXEC);
    struct tally tally = {.arena = arena, .root = root, .found.is_whole = true};
    fanotify_mark(notices, FAN_MARK_FLUSH | FAN_MARK_FILESYSTEM, 0, AT_FDCWD, "/");
    for (ssize_t got; (got = read(notices, block, sizeof block)) > 0;) {
        for (ssize_t at = 0; at < got;) {
            struct fanotify_event_metadata *notice = (void *)(block + at);
            if (notice->event_len == notice->metadata_len)
                tally.found.is_whole = false;
            else
                take_notice(&tally, notice);
            at += notice->event_len;
        }
        keep_beating();
    }
    tally.found.is_whole &= errno == EAGAIN;
    close_fd(&notices);
    return tally.found;
}

static void report(void)
{
    AUTO_ARENA struct arena arena = {0};
    struct reads found = reads_take(&arena);
    emit("read", pack_value("{s:o, s:o, s:o, s:b}", "paths", value_texts(found.paths), "folders",
                            value_texts(found.folders), "names", value_texts(found.names),
                            "is_whole", found.is_whole));
}

int reads_watch(struct error *err)
{
    close_fd(&notices);
    notices = fanotify_init(FAN_CLASS_NOTIF | FAN_REPORT_DFID_NAME | FAN_UNLIMITED_QUEUE |
                                FAN_NONBLOCK | FAN_CLOEXEC,
                            O_RDONLY);
    if (fanotify_mark(notices, FAN_MARK_ADD | FAN_MARK_FILESYSTEM,
                      FAN_OPEN | FAN_OPEN_EXEC | FAN_ONDIR, AT_FDCWD, "/") < 0)
        return fail_errno(err, "cannot follow what the launch reads");
    return DONE;
}

int handle_reads(const struct message *message, struct error *err)
{
    if (message->reads.order == READS_WATCH)
        return reads_watch(err);
    if (message->reads.order == READS_REPORT)
        report();
    close_fd(&notices);
    return DONE;
}
