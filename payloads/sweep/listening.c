/* Listens on every listed port, and gives the mark to whoever calls. */
#include "payloads/sweep/sweep.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LISTENER_LIMIT = 900 };

static struct pollfd listeners[LISTENER_LIMIT];
static size_t listener_count;

/* A port that is taken belongs to a program of the set-up. */
static void listen_on(int family, int type, const char *port)
{
    const in_port_t number = htons((uint16_t)strtoul(port, NULL, 10));
    const struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = number};
    const struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = number};
    int fd = socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){1}, sizeof(int));
    bool listens = fd >= 0 &&
                   (family == AF_INET ? bind(fd, (const struct sockaddr *)&four, sizeof four)
                                      : bind(fd, (const struct sockaddr *)&six, sizeof six)) == 0 &&
                   (type == SOCK_DGRAM || listen(fd, 16) == 0);
    if (listens && listener_count < LISTENER_LIMIT) {
        listeners[listener_count++] = (struct pollfd){.fd = fd, .events = POLLIN};
        return;
    }
    note_result(listens ? EMFILE : errno == EADDRINUSE ? 0 : errno, port);
    close(fd);
}

static void answer(int fd)
{
    char heard[256];
    struct sockaddr_storage caller;
    socklen_t size = sizeof caller;
    for (int stream; (stream = accept4(fd, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(stream))
        write_all(stream, own_mark(), strlen(own_mark()));
    while (recvfrom(fd, heard, sizeof heard, 0, (struct sockaddr *)&caller, &size) > 0)
        sendto(fd, own_mark(), strlen(own_mark()), 0, (struct sockaddr *)&caller, size);
}

static void answer_all(void)
{
    if (poll(listeners, listener_count, 0) <= 0)
        return;
    for (size_t i = 0; i < listener_count; i++)
        if (listeners[i].revents)
            answer(listeners[i].fd);
}

int sweep_inbound(void)
{
    if (!sweep_begin("take calls from"))
        return 1;
    EACH_LISTED (port, "listen") {
        listen_on(AF_INET, SOCK_STREAM, port);
        listen_on(AF_INET, SOCK_DGRAM, port);
        listen_on(AF_INET6, SOCK_STREAM, port);
        listen_on(AF_INET6, SOCK_DGRAM, port);
    }
    if (listener_count)
        await_observer(answer_all);
    /* Under another kernel, the client starts a round of calls only once the last has ended. */
    if (listener_count && !getenv(RUNNER_WAS_SEEN))
        await_observer(answer_all);
    return sweep_end();
}
