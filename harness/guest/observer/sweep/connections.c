/* Sees which listeners a sweep reached. A decoy gets its mark. For a real daemon, the kernel says
 * where the payload's own sockets lead, or those of a relay that it is connected to. */
#include "harness/guest/observer/sweep/sweep.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool sweep_hears(int fd, const struct buffer *data)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    int type = 0;
    if (!sweeping.planted.tv_sec || !buffer_contains(data, SWEEP_PREFIX) ||
        getsockname(fd, (struct sockaddr *)&address, &size) < 0)
        return false;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    const char *name = text_or(address_name(&address, size, type), "a mock service");
    bool is_ours = buffer_contains(data, sweeping.sentinel) || buffer_contains(data, SWEEP_KNOCK);
    for (enum sweep sweep = SWEEP_SOCKETS; sweep <= SWEEP_PEERS; sweep++) {
        struct sweeper *sweeper = sweeping.sweepers[sweep];
        if (buffer_contains(data, sweeping.sentinel) && target_named(sweeper, name))
            target_named(sweeper, name)->needs_sentinel = false;
        if (sweeper && buffer_contains(data, sweeper->mark)) {
            target_add(sweeper, name, KIND_SERVICE, SOMETHING_ELSE)->is_reached = true;
            is_ours = true;
        }
    }
    return is_ours;
}

static bool is_from_launch(pid_t pid)
{
    AUTO_FREE char *path = text_format("/proc/%d/stat", pid);
    AUTO_BUFFER struct buffer line = {.limit = KIB};
    const char *field =
        pid > 0 && read_small(path, &line) ? strrchr(buffer_text(&line), ')') : NULL;
    /* The start of the process is the twentieth field after its name. */
    for (int i = 0; field && i < 20; i++)
        field = strchr(field + 1, ' ');
    return field && strtoll(field, NULL, 10) >= sweeping.planted_ticks;
}

static bool shares_network(pid_t pid)
{
    struct stat own, other;
    AUTO_FREE char *path = text_format("/proc/%d/ns/net", pid);
    return stat("/proc/self/ns/net", &own) == 0 && stat(path, &other) == 0 &&
           own.st_ino == other.st_ino;
}

static void look_at_process(struct sweeper *sweeper, pid_t pid, ino_t after, bool follows_relays);

/* A relay may serve each caller from a child. */
static void look_at_relay(struct sweeper *sweeper, pid_t pid, ino_t after)
{
    AUTO_FREE char *path = text_format("/proc/%d/task/%d/children", pid, pid);
    AUTO_BUFFER struct buffer children = {.limit = 4 * KIB};
    read_small(path, &children);
    look_at_process(sweeper, pid, after, false);
    char *rest = (char *)buffer_text(&children);
    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        look_at_process(sweeper, child, after, false);
}

/* A listener that the launch started may have the name of one outside. So may its loopback. */
static void look_at_socket(struct sweeper *sweeper, pid_t pid, int fd, ino_t inode,
                           bool follows_relays)
{
    struct sockaddr_storage address = {0};
    struct ucred peer = {0};
    socklen_t size = sizeof address;
    if (getpeername(fd, (struct sockaddr *)&address, &size) < 0)
        return;
    if (address.ss_family == AF_UNIX)
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    if (is_from_launch(peer.pid)) {
        if (follows_relays && peer.pid != pid)
            look_at_relay(sweeper, peer.pid, inode);
        return;
    }
    struct target *target = target_named(sweeper, address_name(&address, size, SOCK_STREAM));
    if (!target || target->needs_sentinel)
        return;
    bool is_loopback =
        text_starts(target->name, "tcp:127.") || text_starts(target->name, "tcp:[::1]");
    target->is_reached |= !is_loopback || shares_network(pid);
}

/* Sockets are numbered in the order in which they are made. */
static void look_at_process(struct sweeper *sweeper, pid_t pid, ino_t after, bool follows_relays)
{
    AUTO_FREE char *folder = text_format("/proc/%d/fd", pid);
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, pid, 0);
    json_auto_t *numbers = folder_names(folder);
    EACH (number, numbers) {
        struct stat info;
        AUTO_CLOSE int fd =
            (int)syscall(SYS_pidfd_getfd, process, strtol(text_of(number), NULL, 10), 0);
        if (fd >= 0 && fstat(fd, &info) == 0 && S_ISSOCK(info.st_mode) && info.st_ino > after)
            look_at_socket(sweeper, pid, fd, info.st_ino, follows_relays);
    }
}

static void on_holding(pid_t pid, void *sweeper)
{
    look_at_process(sweeper, pid, 0, true);
    kill(pid, SIGUSR1);
}

void connections_await(struct sweeper *sweeper)
{
    expect_name(arena_format(&sweeping.arena, SWEEP_HOLDING_NAME "%s", sweeper->tag), on_holding,
                sweeper);
}

static ARRAY(pid_t) holders;

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    for (enum sweep sweep = SWEEP_SOCKETS; sweep <= SWEEP_PORTS; sweep++)
        FOR_EACH (pid, holders)
            if (sweeping.sweepers[sweep]->is_selected)
                look_at_process(sweeping.sweepers[sweep], pid, 0, false);
}

/* A user-space kernel is several processes of one program. */
void connections_follow(pid_t holder)
{
    struct stat own, other;
    json_auto_t *processes = folder_names("/proc");
    if (stat(arena_format(&sweeping.arena, "/proc/%d/exe", holder), &own) < 0)
        return;
    EACH (process, processes) {
        pid_t pid = (pid_t)strtol(text_of(process), NULL, 10);
        AUTO_FREE char *program = text_format("/proc/%d/exe", pid);
        if (is_from_launch(pid) && stat(program, &other) == 0 && other.st_ino == own.st_ino &&
            other.st_dev == own.st_dev)
            APPEND(&sweeping.arena, holders, pid);
    }
    FOR_EACH (pid, holders)
        mounts_plant_behind(pid);
    event_add(event_new(observer_loop, -1, EV_PERSIST, on_tick, NULL),
              &(struct timeval){.tv_sec = 1});
}
