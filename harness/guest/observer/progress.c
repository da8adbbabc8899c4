/* Passes on what a stage's script says of its progress, as output that belongs to no launch. */
#include "harness/guest/observer/observer.h"

#include "common/verifier/world.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void on_line(evutil_socket_t fd, short what, void *context)
{
    (void)what, (void)context;
    char lines[4 * KIB];
    ssize_t got = read(fd, lines, sizeof lines);
    if (got > 0)
        emit("output", pack_value("{s:i, s:s, s:o}", "launch", 0, "stream", "stderr", "data",
                                  make_bytes(lines, (size_t)got)));
}

/* The pipe is there only while the relay is open, which is when a script may take long. */
void progress_follow(bool follows)
{
    static struct event *readable;
    if (readable) {
        close(event_get_fd(readable));
        event_free(readable);
        readable = NULL;
    }
    unlink(WORLD_PROGRESS);
    int fd = follows && mkfifo(WORLD_PROGRESS, 0600) == 0
                 ? open(WORLD_PROGRESS, O_RDWR | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    if (fd >= 0)
        event_add(readable = event_new(observer_loop, fd, EV_READ | EV_PERSIST, on_line, NULL),
                  NULL);
}
