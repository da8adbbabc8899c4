#include "harness/uplink/carry.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static void limit_sending(int fd, int seconds)
{
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = seconds},
               sizeof(struct timeval));
}

int carry_dial(const struct addrinfo *target)
{
    int fd = socket(target->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    limit_sending(fd, CONNECT_LIMIT_S);
    if (fd >= 0 && connect(fd, target->ai_addr, target->ai_addrlen) < 0)
        close_fd(&fd);
    errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
    return fd;
}

bool carry_hear(int fd, int seconds, struct buffer *heard)
{
    char block[4 * KIB];
    ssize_t got = poll(&(struct pollfd){fd, POLLIN, 0}, 1, seconds * 1000) > 0
                      ? read(fd, block, sizeof block)
                      : 0;
    if (got > 0)
        buffer_append(heard, block, (size_t)got);
    return got > 0 && !heard->overflowed;
}

/* A caller that has sent its last still gets its answer. One that has gone shows as hung up. */
bool carry(int caller, int server, struct carrying how)
{
    struct pollfd ends[] = {{caller, POLLIN, 0}, {server, POLLIN, 0}};
    limit_sending(caller, how.idle_s);
    limit_sending(server, how.idle_s);
    while (poll(ends, COUNT(ends), how.idle_s * 1000) > 0) {
        char block[128 * KIB];
        bool is_inward = !ends[0].revents;
        if (!is_inward && !(ends[0].revents & POLLIN))
            return true;
        ssize_t got = read(ends[is_inward].fd, block, sizeof block);
        if (got == 0 && !is_inward) {
            shutdown(server, SHUT_WR);
            ends[0].events = 0;
        } else if (got > 0 && !is_inward && how.is_one_way) {
            continue;
        } else if (got <= 0 || (how.meter && !how.meter(how.context, is_inward, (size_t)got)) ||
                   fd_write_all(ends[!is_inward].fd, block, (size_t)got) < 0) {
            return true;
        }
    }
    return false;
}
