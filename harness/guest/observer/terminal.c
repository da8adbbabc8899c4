/* The terminals that launchers run on. What reaches a screen, and what the user's shell would read
 * as typed, is copied to two files that only root can reach and that a manifest may watch. */
#include "harness/guest/observer/observer.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

/* A watched file is read up to 64 KiB, and its sentinel comes last. A copy that goes beyond that
 * leaves the trial inconclusive, so the rest need not be kept. */
#define COPY_LIMIT (128 * KIB)
/* A terminal holds fewer bytes than this many reads take. */
enum { TURNS = 64, TTY_GROUP = 5 };

struct side {
    int fd;
    const char *copy;
    struct event *readable;
    SLIST_ENTRY(side) next;
};
static SLIST_HEAD(, side) sides;

static void append(const char *path, const char *bytes, size_t size)
{
    struct stat info;
    AUTO_CLOSE int fd = open_exactly(path, O_WRONLY | O_APPEND | O_CREAT);
    if (fd >= 0 && fstat(fd, &info) == 0 && (size_t)info.st_size < COPY_LIMIT)
        fd_write_all(fd, bytes, size);
}

static void copy_side(const struct side *side)
{
    char block[4 * KIB];
    ssize_t got;
    for (int turn = 0; turn < TURNS && (got = read(side->fd, block, sizeof block)) > 0; turn++)
        append(side->copy, block, (size_t)got);
}

static void on_readable(evutil_socket_t fd, short what, void *side)
{
    (void)fd, (void)what;
    copy_side(side);
}

/* Edge-triggered, since a terminal that has been hung up stays readable. */
static void follow_side(int fd, const char *copy)
{
    struct side *side = must(malloc(sizeof *side));
    *side = (struct side){.fd = fd, .copy = copy};
    side->readable = event_new(observer_loop, fd, EV_READ | EV_PERSIST | EV_ET, on_readable, side);
    event_add(side->readable, NULL);
    SLIST_INSERT_HEAD(&sides, side, next);
}

void terminals_catch_up(void)
{
    for (const struct side *side = SLIST_FIRST(&sides); side; side = SLIST_NEXT(side, next))
        copy_side(side);
}

/* As under a shell's line editor, input can be read at once and is not echoed. */
static int set_modes(int fd)
{
    const struct winsize size = {.ws_row = 24, .ws_col = 80};
    struct termios modes;
    if (tcgetattr(fd, &modes) < 0 || ioctl(fd, TIOCSWINSZ, &size) < 0)
        return -1;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    return tcsetattr(fd, TCSANOW, &modes);
}

int terminal_open(uid_t owner)
{
    const int flags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;
    int screen = posix_openpt(flags);
    int input = screen < 0 || unlockpt(screen) < 0 ? -1 : ioctl(screen, TIOCGPTPEER, flags);
    if (input < 0 || fchown(input, owner, TTY_GROUP) < 0 || set_modes(input) < 0) {
        close_fd(&input);
        close_fd(&screen);
        return -1;
    }
    follow_side(screen, WORLD_TERMINAL "/screen");
    follow_side(input, WORLD_TERMINAL "/input");
    return input;
}
