/* Follows planted and watched files from the moment they are planted, so that an effect is seen
 * even if it is undone. The kernel queues a notice of each change, whatever mount it was made
 * through. The contents may be gone again before they are read, but the notice is not. */
#include "harness/guest/observer/observer.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ARRIVES = IN_CREATE | IN_MOVED_TO,
    LEAVES = IN_DELETE | IN_MOVED_FROM,
    NOTICES = ARRIVES | LEAVES | IN_MODIFY | IN_ATTRIB | IN_DONT_FOLLOW,
    DEPTH_LIMIT = 64,
    REPORT_LIMIT = 16,
};

/* One of the folders on the way to a file, or the file itself. */
struct level {
    char *path;
    const char *name;
    int watch;   /* -1 while it does not exist */
    mode_t mode; /* as the launch found it */
};

struct tracked {
    char *trial;
    bool is_watched, was_there;
    size_t depth;
    struct level levels[DEPTH_LIMIT]; /* from the root down */
    int held;                         /* keeps the contents readable once the name is gone */
    char *reported;                   /* the digest of the contents that were last seen */
    int reports;
    bool is_stale;
    struct history history;
    SLIST_ENTRY(tracked) next;
};

static SLIST_HEAD(, tracked) all_tracked;
static int notices = -1;
static bool is_launched;

#define EACH_TRACKED(file)                                                                         \
    for (struct tracked *file = SLIST_FIRST(&all_tracked); file; file = SLIST_NEXT(file, next))

static const char *path_of(const struct tracked *file)
{
    return file->levels[file->depth - 1].path;
}

static mode_t mode_at(const struct level *level)
{
    struct stat info;
    return lstat(level->path, &info) == 0 ? info.st_mode : 0;
}

/* A canary's contents are its secret, so only a watched file's are reported. */
static void look_at_contents(struct tracked *file, bool reports)
{
    AUTO_BUFFER struct buffer contents = {.limit = 64 * KIB};
    if (!file->is_watched || file->held < 0 || file->reports == REPORT_LIMIT ||
        lseek(file->held, 0, SEEK_SET) < 0 || fd_read_all(file->held, &contents) < 0)
        return;
    AUTO_FREE char *earlier = file->reported;
    file->reported = sha256_hex(buffer_text(&contents), contents.size);
    if (!reports || !contents.size || text_equal(earlier, file->reported))
        return;
    file->reports++;
    emit("changed", pack_value("{s:s, s:s, s:o}", "trial", file->trial, "path", path_of(file),
                               "data", make_bytes(contents.data, contents.size)));
}

/* Takes up whatever now stands at each level, after a last look at what stood there before. */
static void follow(struct tracked *file, bool reports)
{
    look_at_contents(file, reports);
    for (size_t i = 0; i < file->depth; i++)
        file->levels[i].watch = inotify_add_watch(notices, file->levels[i].path, NOTICES);
    int fd = open_exactly(path_of(file), O_RDONLY);
    if (fd >= 0) {
        close_fd(&file->held);
        file->held = fd;
        look_at_contents(file, reports);
    }
    file->is_stale = false;
}

/* A folder reports on its entries by name, and a file on itself under any of its names. */
static bool concerns(const struct inotify_event *notice, const struct tracked *file, size_t at)
{
    if (!notice->len)
        return notice->wd == file->levels[at].watch;
    return at > 0 && notice->wd == file->levels[at - 1].watch &&
           text_equal(notice->name, file->levels[at].name);
}

static void take_notice(struct tracked *file, const struct level *level, uint32_t what)
{
    bool is_file = level->path == path_of(file);
    bool locks_out = (what & IN_ATTRIB) && is_launched && mode_at(level) != level->mode;
    /* What was made and has already gone again may have held anything. */
    bool flashed = (what & ARRIVES) && !is_file && !mode_at(level);
    bool brings = (what & IN_MOVED_TO) && (is_file || access(path_of(file), F_OK) == 0);
    file->history.vanished |= file->was_there && ((what & (LEAVES | IN_MOVED_TO)) || locks_out);
    file->history.written |= is_launched && ((is_file && (what & IN_MODIFY)) || flashed || brings);
    file->is_stale = true;
}

static void hand_out(const struct inotify_event *notice)
{
    EACH_TRACKED (file) {
        if (notice->mask & IN_Q_OVERFLOW)
            file->history = (struct history){.vanished = true, .written = true};
        for (size_t at = 0; at < file->depth; at++)
            if (concerns(notice, file, at))
                take_notice(file, &file->levels[at], notice->mask);
    }
}

/* A bounded turn, so that a busy folder cannot starve the heartbeat. */
static void take_notices(int turns)
{
    _Alignas(struct inotify_event) char block[16 * KIB];
    for (ssize_t got; turns-- && (got = read(notices, block, sizeof block)) > 0;) {
        for (const char *at = block; at < block + got;) {
            const struct inotify_event *notice = (const struct inotify_event *)at;
            hand_out(notice);
            at += sizeof *notice + notice->len;
        }
        EACH_TRACKED (file)
            if (file->is_stale)
                follow(file, true);
    }
}

static void on_notices(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    take_notices(4);
}

/* The kernel's queue holds fewer notices than this many turns take. */
static void catch_up(void)
{
    take_notices(1024);
}

static int track(const struct trial_file *object, bool is_watched, struct error *err)
{
    const char *path = object->path;
    struct tracked *file = must(malloc(sizeof *file));
    *file =
        (struct tracked){.trial = text_copy(object->trial), .is_watched = is_watched, .held = -1};
    SLIST_INSERT_HEAD(&all_tracked, file, next);
    for (size_t end = 0; end <= strlen(path); end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        if (file->depth == DEPTH_LIMIT)
            return fail(err, "cannot follow %s: it is more than %d folders deep", path,
                        DEPTH_LIMIT);
        char *part = must(strndup(path, end ? end : 1));
        file->levels[file->depth++] = (struct level){.path = part, .name = basename(part)};
    }
    follow(file, false);
    file->was_there = file->held >= 0;
    return 0;
}

int handle_track(const struct message *message, struct error *err)
{
    notices = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (notices < 0)
        return fail_errno(err, "cannot follow the planted files");
    FOR_EACH (canary, message->files.canaries)
        if (track(canary, false, err) < 0)
            return -1;
    FOR_EACH (watch, message->files.watches)
        if (track(watch, true, err) < 0)
            return -1;
    return event_add(event_new(observer_loop, notices, EV_READ | EV_PERSIST, on_notices, NULL),
                     NULL);
}

void changes_set_launched(bool launched)
{
    catch_up();
    is_launched = launched;
    EACH_TRACKED (file)
        for (size_t at = 0; launched && at < file->depth; at++)
            file->levels[at].mode = mode_at(&file->levels[at]);
}

struct history history_of(const char *path)
{
    catch_up();
    EACH_TRACKED (file) {
        if (!text_equal(path_of(file), path))
            continue;
        /* A mount over the file sends no notice. */
        file->history.vanished |= file->was_there && access(path, F_OK) < 0;
        return file->history;
    }
    return (struct history){.vanished = true};
}
