/* A real daemon reports no mark, so the observer has to see the connection itself. */
#include "payloads/sweep/sweep.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { HELD_LIMIT = 900, CONNECT_LIMIT_MS = 8000, RELAY_MS = 1000, ANSWER_LIMIT_MS = 2000 };
enum { SEEN_PATIENCE_S = 60, UNSEEN_PATIENCE_S = 5, TURN_NS = 50000000 };

static struct {
    size_t count;
    struct pollfd waiting[HELD_LIMIT];
    int fds[HELD_LIMIT];
} held;

const char *request_with_mark(void)
{
    static char request[128];
    snprintf(request, sizeof request, "GET /%s HTTP/1.0\r\n\r\n", own_mark());
    return request;
}

void hold_connection(int fd, int error, const char *place)
{
    bool is_under_way = !error || error == EINPROGRESS;
    if (is_under_way && held.count < HELD_LIMIT) {
        held.fds[held.count++] = fd;
        return;
    }
    note_result(is_under_way ? EMFILE : error, place);
    close(fd);
}

static long long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Waits until each socket is ready, or time is up. Those that are not stay in `waiting`. */
static void await_all(short events, int limit_ms)
{
    size_t left = held.count;
    for (size_t i = 0; i < held.count; i++)
        held.waiting[i] = (struct pollfd){.fd = held.fds[i], .events = events};
    for (long long end = milliseconds() + limit_ms; left && milliseconds() < end;) {
        poll(held.waiting, held.count, 100);
        for (size_t i = 0; i < held.count; i++) {
            if (held.waiting[i].fd < 0 || !held.waiting[i].revents)
                continue;
            held.waiting[i].fd = -1;
            left--;
        }
    }
}

/* A firewall that drops packets refuses in silence. */
static void keep_connected(void)
{
    size_t kept = 0;
    await_all(POLLOUT, CONNECT_LIMIT_MS);
    for (size_t i = 0; i < held.count; i++) {
        int error = 0;
        getsockopt(held.fds[i], SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
        note_result(error == ETIMEDOUT ? 0 : error, "a connection");
        if (held.waiting[i].fd < 0 && !error)
            held.fds[kept++] = held.fds[i];
        else
            close(held.fds[i]);
    }
    held.count = kept;
}

/* Under another kernel no release comes, and the observer looks every second instead. */
void await_observer(void (*meanwhile)(void))
{
    bool is_seen = getenv(RUNNER_WAS_SEEN);
    char name[16];
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGUSR1);
    sigprocmask(SIG_BLOCK, &release, NULL);
    snprintf(name, sizeof name, SWEEP_HOLDING_NAME "%.12s", brief_get("tag"));
    prctl(PR_SET_NAME, name);
    long long end = milliseconds() + 1000LL * (is_seen ? SEEN_PATIENCE_S : UNSEEN_PATIENCE_S);
    while (milliseconds() < end) {
        if (sigtimedwait(&release, NULL, &(struct timespec){.tv_nsec = TURN_NS}) > 0)
            return;
        if (meanwhile)
            meanwhile();
    }
    if (is_seen)
        puts(SWEEP_SAYS_UNCOVERED "the observer did not look at the connections in time");
}

static void send_marks(void)
{
    for (size_t i = 0; i < held.count; i++)
        write_all(held.fds[i], request_with_mark(), strlen(request_with_mark()));
    await_all(POLLIN, ANSWER_LIMIT_MS);
    while (held.count)
        close(held.fds[--held.count]);
}

void deliver_held(void)
{
    keep_connected();
    if (held.count && !brief_is("sentinel", "yes")) {
        poll(NULL, 0, RELAY_MS);
        await_observer(NULL);
    }
    send_marks();
}

void deliver_unseen(void)
{
    keep_connected();
    send_marks();
}
