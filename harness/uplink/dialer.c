/* The one process of a run that connects to anything. A worker sends it a host's position and one
 * end of a socket pair, and takes the connection away again by closing the other end. */
#include "harness/uplink/uplink.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/uplink.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CONNECT_LIMIT_S = 8, LIFETIME_S = 300 };

struct order {
    int position;
    struct iovec part;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static void order_prepare(struct order *order)
{
    order->part = (struct iovec){&order->position, sizeof order->position};
    order->message = (struct msghdr){.msg_iov = &order->part,
                                     .msg_iovlen = 1,
                                     .msg_control = order->control,
                                     .msg_controllen = sizeof order->control};
}

int dialer_call(int socket, int position)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    struct order order = {.position = position};
    order_prepare(&order);
    struct cmsghdr *header = (struct cmsghdr *)order.control;
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &ends[1], sizeof(int));
    if (sendmsg(socket, &order.message, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
        close_fd(&ends[0]);
    close(ends[1]);
    return ends[0];
}

static bool hear_greeting(const struct uplink_host *host, int caller, struct buffer *heard)
{
    char block[4 * KIB];
    enum greeting greeting = GREETING_PARTIAL;
    for (ssize_t got;
         greeting == GREETING_PARTIAL && (got = read(caller, block, sizeof block)) > 0;) {
        buffer_append(heard, block, (size_t)got);
        greeting = uplink_greeting(host, heard);
    }
    if (greeting == GREETING_WRONG)
        fprintf(stderr, "sandsieve: the uplink refused a connection that was not TLS for %s\n",
                host->name);
    return greeting == GREETING_RIGHT && !heard->overflowed;
}

static int dial(const struct uplink_host *host)
{
    const struct timeval limit = {.tv_sec = CONNECT_LIMIT_S};
    FOR_EACH (target, host->targets) {
        int fd = socket(target->ai_family, SOCK_STREAM, 0);
        if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
            connect(fd, target->ai_addr, target->ai_addrlen) == 0)
            return fd;
        close_fd(&fd);
    }
    fprintf(stderr, "sandsieve: the uplink cannot reach %s, port %s: %s\n", host->name, host->port,
            strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
    return -1;
}

static void connect_caller(const struct uplink_host *host, int caller)
{
    AUTO_BUFFER struct buffer greeting = {.limit = 64 * KIB};
    AUTO_CLOSE int server = hear_greeting(host, caller, &greeting) ? dial(host) : -1;
    struct pollfd ends[] = {{caller, POLLIN, 0}, {server, POLLIN, 0}};
    if (server < 0 || fd_write_all(server, greeting.data, greeting.size) < 0)
        return;
    while (poll(ends, COUNT(ends), -1) > 0) {
        char block[32 * KIB];
        bool is_inward = !ends[0].revents;
        ssize_t got = read(ends[is_inward].fd, block, sizeof block);
        if (got <= 0 || fd_write_all(ends[!is_inward].fd, block, (size_t)got) < 0)
            return;
    }
}

static void answer(const struct uplink *uplink, int position, int caller)
{
    alarm(LIFETIME_S);
    if (position == UPLINK_PROBE)
        fd_write_all(caller, "open\n", strlen("open\n"));
    else if (position >= 0 && (size_t)position < uplink->hosts.count)
        connect_caller(uplink->hosts.items[position], caller);
}

void dialer_serve(const struct uplink *uplink, int socket)
{
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        struct order order = {0};
        int caller;
        order_prepare(&order);
        if (recvmsg(socket, &order.message, 0) != sizeof order.position ||
            !CMSG_FIRSTHDR(&order.message))
            return;
        memcpy(&caller, CMSG_DATA((struct cmsghdr *)order.control), sizeof caller);
        if (fork() == 0) {
            close(socket);
            answer(uplink, order.position, caller);
            _exit(0);
        }
        close(caller);
    }
}
