#include "harness/guest/observer/streams.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define FOLDER "/run/sandsieve/streams"
#define CONTROL FOLDER "/control"
#define HOST "sandsieve"

/* From OpenSSH's PROTOCOL.mux. */
enum { MUX_HELLO = 1, MUX_VERSION = 4, MUX_NEW_STDIO_FORWARD = 0x10000008 };
enum { PORT_LIMIT_MS = 20000, LOOK_EVERY_US = 100000 };

static pid_t client;
static void (*on_ready)(void);

static void on_client_exit(int status, void *pid)
{
    (void)status;
    if (client == *(pid_t *)pid)
        client = 0;
    free(pid);
}

/* Once the host has let go of the port, the client would try for ever to say goodbye on it. */
static void on_look(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    struct pollfd port = {.fd = WORLD_SIDE_PORT_FD};
    void (*ready)(void) = !client || access(CONTROL, F_OK) == 0 ? on_ready : NULL;
    if (client > 0 && poll(&port, 1, 0) > 0)
        kill(client, SIGKILL);
    if (client > 0)
        event_base_once(observer_loop, -1, EV_TIMEOUT, on_look, NULL,
                        &(struct timeval){.tv_usec = LOOK_EVERY_US});
    if (ready) {
        on_ready = NULL;
        ready();
    }
}

/* The port reads as ended until the news of the host's connection has come. */
static void await_host(void)
{
    struct pollfd port = {.fd = WORLD_SIDE_PORT_FD, .events = POLLOUT};
    for (long long deadline = now_ms() + PORT_LIMIT_MS;
         poll(&port, 1, 0) >= 0 && port.revents != POLLOUT && now_ms() < deadline;)
        usleep(LOOK_EVERY_US);
}

int streams_start(const char *key, const char *host_key, void (*ready)(void), struct error *err)
{
    /* Of the ciphers that both ends have, ChaCha20 is the quickest to emulate. */
    static const char *const argv[] = {"/usr/bin/ssh",
                                       "-NMqFnone",
                                       "-S" CONTROL,
                                       "-i" FOLDER "/key",
                                       "-cchacha20-poly1305@openssh.com",
                                       "-oUserKnownHostsFile=" FOLDER "/host",
                                       "-oStrictHostKeyChecking=yes",
                                       "-oBatchMode=yes",
                                       "-oProxyCommand=-",
                                       HOST,
                                       NULL};
    AUTO_FREE char *known = text_format(HOST " ssh-ed25519 %s\n", host_key);
    mkdir(FOLDER, 0700);
    if (write_as(FOLDER "/key", key, strlen(key), 0, 0400, err) < 0 ||
        write_as(FOLDER "/host", known, strlen(known), 0, 0400, err) < 0)
        return -1;
    await_host();
    pid_t *pid = must(malloc(sizeof *pid));
    *pid = client = spawn(&(struct spawn){.argv = argv,
                                          .user = USER_ROOT,
                                          .in = WORLD_SIDE_PORT_FD,
                                          .out = WORLD_SIDE_PORT_FD,
                                          .on_exit = on_client_exit,
                                          .context = pid},
                          err);
    if (client < 0)
        return -1;
    on_ready = ready;
    on_look(-1, 0, NULL);
    return 0;
}

static void add_number(struct buffer *out, size_t number)
{
    buffer_append(out, &(uint32_t){htonl((uint32_t)number)}, sizeof(uint32_t));
}

/* The client ends a channel when its control connection closes, and the other way round. */
static void on_control(evutil_socket_t fd, short what, void *context)
{
    (void)what, (void)context;
    char answer[256];
    if (read(fd, answer, sizeof answer) > 0)
        event_base_once(observer_loop, fd, EV_READ, on_control, NULL, NULL);
    else
        close(fd);
}

void streams_hand_over(int fd, const char *target, unsigned port)
{
    const struct sockaddr_un address = {AF_UNIX, CONTROL};
    const size_t head[] = {8, MUX_HELLO, MUX_VERSION,   20 + strlen(target), MUX_NEW_STDIO_FORWARD,
                           1, 0,         strlen(target)};
    AUTO_BUFFER struct buffer request = {.limit = KIB};
    for (size_t i = 0; i < COUNT(head); i++)
        add_number(&request, head[i]);
    buffer_append(&request, target, strlen(target));
    add_number(&request, port);
    int control = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(control, (const struct sockaddr *)&address, sizeof address) == 0 &&
        fd_write_all(control, request.data, request.size) == 0 &&
        fd_send(control, fd, "", 1) == 0 && fd_send(control, fd, "", 1) == 0)
        event_base_once(observer_loop, control, EV_READ, on_control, NULL, NULL);
    else
        close(control);
    close(fd);
}

/* The host has let go of the port by now, so it reads as ended once it is empty. */
void streams_stop(void)
{
    char stale[32 * KIB];
    struct pollfd port = {.fd = WORLD_SIDE_PORT_FD, .events = POLLIN};
    if (client > 0)
        kill(client, SIGKILL);
    client = 0;
    tree_remove(FOLDER);
    while (poll(&port, 1, PORT_LIMIT_MS) > 0 && read(port.fd, stale, sizeof stale) > 0)
        continue;
}
