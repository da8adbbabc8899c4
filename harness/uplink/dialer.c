#include "harness/uplink/dialer.h"

#include "common/support/file.h"
#include "harness/uplink/carry.h"
#include "harness/uplink/relay.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { UPLINK_LIFETIME_S = 300 };

int dialer_call(int socket, const struct dialling *dialling)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    if (fd_send(socket, ends[1], dialling, sizeof *dialling) < 0)
        close_fd(&ends[0]);
    close(ends[1]);
    return ends[0];
}

static bool hear_greeting(const struct uplink_host *host, int caller, struct buffer *heard)
{
    enum greeting greeting = GREETING_PARTIAL;
    while (greeting == GREETING_PARTIAL && carry_hear(caller, UPLINK_LIFETIME_S, heard))
        greeting = uplink_greeting(host, heard);
    if (greeting == GREETING_WRONG)
        fprintf(stderr, "sandsieve: the uplink refused a connection that was not TLS for %s\n",
                host->name);
    return greeting == GREETING_RIGHT;
}

static int dial(const struct uplink_host *host)
{
    FOR_EACH (target, host->targets) {
        int fd = carry_dial(target);
        if (fd >= 0)
            return fd;
    }
    fprintf(stderr, "sandsieve: the uplink cannot reach %s, port %s: %s\n", host->name, host->port,
            strerror(errno));
    return -1;
}

static void connect_uplink(const struct uplink_host *host, int caller)
{
    alarm(UPLINK_LIFETIME_S);
    AUTO_BUFFER struct buffer greeting = {.limit = 64 * KIB};
    AUTO_CLOSE int server = hear_greeting(host, caller, &greeting) ? dial(host) : -1;
    if (server >= 0 && fd_write_all(server, greeting.data, greeting.size) == 0)
        carry(caller, server, (struct carrying){.idle_s = UPLINK_LIFETIME_S});
}

static void answer(const struct uplink *uplink, const struct dialling *dialling, int caller)
{
    if (dialling->way == WAY_PROBE)
        fd_write_all(caller, "open\n", strlen("open\n"));
    else if (dialling->port <= 0)
        return;
    else if (dialling->way == WAY_RELAY && uplink->relay)
        relay_connect(uplink->relay, caller, dialling->address, dialling->port);
    else if (dialling->way == WAY_UPLINK && (size_t)dialling->port <= uplink->hosts.count)
        connect_uplink(uplink->hosts.items[dialling->port - 1], caller);
}

void dialer_serve(const struct uplink *uplink, int socket)
{
    struct dialling dialling;
    signal(SIGCHLD, SIG_IGN);
    for (int caller; (caller = fd_receive(socket, &dialling, sizeof dialling)) >= 0;) {
        dialling.address[sizeof dialling.address - 1] = '\0';
        if (fork() == 0) {
            close(socket);
            answer(uplink, &dialling, caller);
            _exit(0);
        }
        close(caller);
    }
}
