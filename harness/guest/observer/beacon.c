/* The beacon. A process connects, sends one line, and waits for the answer; meanwhile the kernel
 * says who it is, which program it runs and what confines it. */
#include "harness/guest/observer/observer.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = WORLD_BEACON};

static void report_visit(int fd, pid_t pid, const char *line, size_t size)
{
    AUTO_FREE char *program = text_format("/proc/%d/exe", pid);
    AUTO_FREE char *digest = sha256_file(program);
    json_t *process = measure(pid);
    /* A caller that has hung up may have left its process id to someone else. */
    struct pollfd connection = {.fd = fd};
    bool waiting = poll(&connection, 1, 0) == 0;
    emit("beacon", pack_value("{s:o, s:o?, s:s?, s:b}", "data", make_bytes(line, size), "process",
                              process, "program", digest, "waiting", waiting));
}

static void on_line(evutil_socket_t fd, short what, void *context)
{
    (void)what, (void)context;
    char line[256] = {0};
    struct ucred peer;
    socklen_t size = sizeof peer;
    ssize_t got = read(fd, line, sizeof line - 1);
    if (got > 0 && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0) {
        if (peer.pid == getpid()) {
            emit("sentinel", pack_value("{s:s, s:s}", "route", "beacon", "token", line));
            request_done();
        } else {
            report_visit(fd, peer.pid, line, (size_t)got);
        }
        fd_write_all(fd, "seen\n", strlen("seen\n"));
    }
    close(fd);
}

static void on_caller(evutil_socket_t listener, short what, void *context)
{
    (void)what, (void)context;
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0)
        event_base_once(observer_loop, fd, EV_READ, on_line, NULL, NULL);
}

int beacon_start(struct error *err)
{
    unlink(WORLD_BEACON);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof address) < 0 ||
        chmod(WORLD_BEACON, 0666) < 0 || listen(fd, 64) < 0)
        return fail_errno(err, "cannot open the beacon");
    return event_add(event_new(observer_loop, fd, EV_READ | EV_PERSIST, on_caller, NULL), NULL);
}

int handle_beacon_sentinel(const struct message *message, struct error *err)
{
    const char *token = message->token;
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof address) < 0 ||
        fd_write_all(fd, token, strlen(token)) < 0)
        return fail_errno(err, "cannot reach the beacon");
    return LATER;
}
