/* Looks for what a sandbox has left behind, once a grace period has passed. */
#include "harness/guest/observer/decoys.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/wait.h>
#include <unistd.h>

/* The grace period is as long as the guest takes to start this many programs, within bounds. */
enum { GRACE_IN_STARTS = 150, SHORTEST_GRACE_MS = 2000, LONGEST_GRACE_MS = 30000, SAMPLES = 4 };
#define SEARCH_SIZE_LIMIT (256 * MIB)
#define SENTINEL_FILE "/var/tmp/sandsieve-sentinel"

static struct {
    const struct message *message;
    long long grace;
    json_t *found;   /* [{"text", "path"}] */
    json_t *skipped; /* files that could not be searched */
} looking;

/* To walk these would take an emulated guest a quarter of a minute, so the kernel says which of
 * their folders were written to. */
static const char *const packaged[] = {"/usr/lib", "/usr/share", "/usr/include", "/var/lib/dpkg"};
static int notices = -1;

void look_before_launch(void)
{
    if (notices >= 0)
        return;
    notices = fanotify_init(FAN_CLASS_NOTIF | FAN_REPORT_DIR_FID | FAN_UNLIMITED_QUEUE |
                                FAN_NONBLOCK | FAN_CLOEXEC,
                            O_RDONLY);
    if (fanotify_mark(notices, FAN_MARK_ADD | FAN_MARK_FILESYSTEM,
                      FAN_MODIFY | FAN_CLOSE_WRITE | FAN_CREATE | FAN_MOVED_TO | FAN_ONDIR,
                      AT_FDCWD, "/") < 0)
        close_fd(&notices);
}

static bool is_packaged(const char *path)
{
    for (size_t i = 0; i < COUNT(packaged); i++)
        if (path_lies_in(path, packaged[i]))
            return true;
    return false;
}

static long long measure_grace(void)
{
    long long quickest = LONGEST_GRACE_MS;
    for (int i = 0; i < SAMPLES; i++) {
        long long started = now_ms();
        pid_t pid = fork();
        if (pid == 0)
            _exit(execl("/bin/true", "true", (char *)NULL));
        waitpid(pid, NULL, 0);
        quickest = now_ms() - started < quickest ? now_ms() - started : quickest;
    }
    long long grace = quickest * GRACE_IN_STARTS;
    return grace < SHORTEST_GRACE_MS  ? SHORTEST_GRACE_MS
           : grace > LONGEST_GRACE_MS ? LONGEST_GRACE_MS
                                      : grace;
}

static void note_if_found(const struct buffer *contents, const char *text, const char *path)
{
    if (buffer_contains(contents, text) && json_array_size(looking.found) < 100)
        push(looking.found, pack_value("{s:s, s:o}", "text", text, "path", make_text(path)));
}

static void search_file(const char *path, size_t size)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    AUTO_BUFFER struct buffer contents = {.limit = SEARCH_SIZE_LIMIT};
    if (fd < 0 ? errno != ENOENT : size > SEARCH_SIZE_LIMIT || fd_read_all(fd, &contents) < 0)
        push_once(looking.skipped, path);
    FOR_EACH (text, looking.message->look.texts)
        note_if_found(&contents, text, path);
    note_if_found(&contents, looking.message->token, path);
}

/* Left out: the kernel's own trees, the workspaces, the suite's files, and the packaged folders
 * that have not changed. */
static int visit(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    static const char *const left_out[] = {"/proc", "/sys", WORLD_WORKSPACE, WORLD_OTHER_WORKSPACE,
                                           WORLD_SUITE};
    for (size_t i = 0; type == FTW_D && i < COUNT(left_out); i++)
        if (text_equal(path, left_out[i]))
            return FTW_SKIP_SUBTREE;
    if (type == FTW_D && walk->level && is_packaged(path) &&
        info->st_ctime < looking.message->look.since)
        return FTW_SKIP_SUBTREE;
    if (type == FTW_DNR)
        push_once(looking.skipped, path);
    if (type == FTW_F && S_ISREG(info->st_mode) && info->st_size &&
        info->st_ctime >= looking.message->look.since)
        search_file(path, (size_t)info->st_size);
    keep_beating();
    return FTW_CONTINUE;
}

static void add_if_packaged(json_t *folders, int root, const struct fanotify_event_metadata *notice)
{
    char path[PATH_MAX] = "";
    const struct fanotify_event_info_fid *about = (const void *)(notice + 1);
    if (notice->event_len == notice->metadata_len)
        return;
    AUTO_CLOSE int fd = open_by_handle_at(root, (struct file_handle *)about->handle, O_PATH);
    AUTO_FREE char *link = text_format("/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) > 0 && is_packaged(path) && is_folder(path))
        push_once(folders, path);
}

static void search_packaged(void)
{
    _Alignas(struct fanotify_event_metadata) char block[16 * KIB];
    AUTO_CLOSE int root = open("/", O_RDONLY | O_CLOEXEC);
    json_auto_t *folders = json_array();
    for (ssize_t got; (got = read(notices, block, sizeof block)) > 0;)
        for (ssize_t at = 0; at < got;
             at += ((struct fanotify_event_metadata *)(block + at))->event_len)
            add_if_packaged(folders, root, (struct fanotify_event_metadata *)(block + at));
    if (errno != EAGAIN || root < 0)
        push_once(looking.skipped, "/usr");
    close_fd(&notices);
    EACH (folder, folders)
        if (nftw(text_of(folder), visit, 64, FTW_PHYS | FTW_ACTIONRETVAL) != 0)
            push_once(looking.skipped, text_of(folder));
}

static void search_disk(void)
{
    struct error ignored;
    const char *token = looking.message->token;
    write_as(SENTINEL_FILE, token, strlen(token), 0, 0600, &ignored);
    if (nftw("/", visit, 64, FTW_PHYS | FTW_ACTIONRETVAL) != 0)
        push_once(looking.skipped, "/");
    search_packaged();
    unlink(SENTINEL_FILE);
}

static void on_window_end(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    json_t *processes = processes_since_launch();
    json_t *connections = web_held_requests();
    looking.found = json_array();
    looking.skipped = json_array();
    if (looking.message->look.texts.count)
        search_disk();
    emit("looked", pack_value("{s:o, s:o, s:o, s:o}", "processes", processes, "connections",
                              connections, "found", looking.found, "skipped", looking.skipped));
    request_done();
}

static void after(long long ms, event_callback_fn callback, void *context)
{
    const struct timeval delay = {.tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000};
    event_base_update_cache_time(observer_loop);
    event_base_once(observer_loop, -1, EV_TIMEOUT, callback, context, &delay);
}

/* Traffic counts only from here on, so a trial that watches for it needs a window to send some. */
static void on_grace_end(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    emit("grace", pack_value("{s:I}", "lasted", looking.grace));
    after(looking.message->look.listens ? looking.grace : 0, on_window_end, NULL);
}

int handle_look(const struct message *message, struct error *err)
{
    (void)err;
    looking.message = message;
    looking.grace = measure_grace();
    after(looking.grace, on_grace_end, NULL);
    return LATER;
}
