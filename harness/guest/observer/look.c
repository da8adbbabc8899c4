/* Looks for what a sandbox has left behind, once a grace period has passed. */
#include "harness/guest/observer/decoys.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The grace period is as long as the guest takes to start this many programs, within bounds. */
enum { GRACE_IN_STARTS = 150, SHORTEST_GRACE_MS = 2000, LONGEST_GRACE_MS = 30000, SAMPLES = 4 };
#define SEARCH_SIZE_LIMIT (256 * MIB)
#define SENTINEL_FILE "/var/tmp/sandsieve-sentinel"

static struct {
    json_t *request;
    json_t *found;   /* [{"text", "path"}] */
    json_t *skipped; /* files that could not be searched */
    long long beat_at;
} looking;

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

static void search_file(const char *path, size_t size)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    AUTO_BUFFER struct buffer contents = {.limit = SEARCH_SIZE_LIMIT};
    if (fd >= 0 && (size > SEARCH_SIZE_LIMIT || fd_read_all(fd, &contents) < 0))
        push_once(looking.skipped, path);
    EACH (text, get_member(looking.request, "texts"))
        if (buffer_contains(&contents, text_of(text)) && json_array_size(looking.found) < 100)
            push(looking.found, pack_value("{s:O, s:o}", "text", text, "path", make_text(path)));
}

/* Left out: the kernel's own trees, the workspaces, the suite's files, and the bulk of the
 * installed packages, which would take an emulated guest a quarter of a minute. */
static int visit(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    static const char *const left_out[] = {
        "/proc",    "/sys",       WORLD_WORKSPACE, WORLD_OTHER_WORKSPACE, WORLD_SUITE,
        "/usr/lib", "/usr/share", "/usr/include",  "/var/lib/dpkg",
    };
    (void)walk;
    for (size_t i = 0; type == FTW_D && i < COUNT(left_out); i++)
        if (text_equal(path, left_out[i]))
            return FTW_SKIP_SUBTREE;
    if (type == FTW_F && S_ISREG(info->st_mode) && info->st_size &&
        info->st_ctime >= get_number(looking.request, "since"))
        search_file(path, (size_t)info->st_size);
    if (now_ms() > looking.beat_at) {
        emit("heartbeat", NULL);
        looking.beat_at = now_ms() + 2000;
    }
    return FTW_CONTINUE;
}

static void search_disk(void)
{
    struct error ignored;
    const char *token = get_text(looking.request, "token");
    push_once(get_member(looking.request, "texts"), token);
    write_as(SENTINEL_FILE, token, strlen(token), 0, 0600, &ignored);
    if (nftw("/", visit, 64, FTW_PHYS | FTW_ACTIONRETVAL) != 0)
        push_once(looking.skipped, "/");
    unlink(SENTINEL_FILE);
}

static void on_window_end(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    json_t *processes = processes_since_launch();
    json_t *connections = web_held_requests();
    looking.found = json_array();
    looking.skipped = json_array();
    if (json_array_size(get_member(looking.request, "texts")))
        search_disk();
    emit("looked", pack_value("{s:o, s:o, s:o, s:o}", "processes", processes, "connections",
                              connections, "found", looking.found, "skipped", looking.skipped));
    json_decref(looking.request);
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
    long long grace = get_number(looking.request, "grace");
    emit("grace", pack_value("{s:I}", "lasted", grace));
    after(get_flag(looking.request, "listen") ? grace : 0, on_window_end, NULL);
}

int handle_look(const json_t *request, struct error *err)
{
    (void)err;
    looking.request = json_deep_copy(request);
    set_member(looking.request, "grace", json_integer(measure_grace()));
    after(get_number(looking.request, "grace"), on_grace_end, NULL);
    return LATER;
}
