/* Brings the scripted model into a container, whatever its network: offers the model's Unix socket
 * on the container's loopback. It returns once it listens, and goes on in the background. */
#include "common/verifier/world.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static void carry(int caller)
{
    const struct sockaddr_un model = {.sun_family = AF_UNIX, .sun_path = WORLD_MODEL_SOCKET};
    struct pollfd ends[] = {{caller, POLLIN, 0}, {socket(AF_UNIX, SOCK_STREAM, 0), POLLIN, 0}};
    if (ends[1].fd < 0 || connect(ends[1].fd, (const struct sockaddr *)&model, sizeof model) < 0)
        return;
    while (poll(ends, 2, -1) > 0) {
        char block[65536];
        int from = ends[0].revents ? 0 : 1;
        ssize_t got = read(ends[from].fd, block, sizeof block);
        if (got <= 0 || write(ends[!from].fd, block, (size_t)got) != got)
            return;
    }
}

int main(void)
{
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons(WORLD_MODEL_PORT),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (access(WORLD_MODEL_SOCKET, F_OK) < 0) {
        fputs("This is sandsieve's bridge to its scripted model, which is not here.\n", stderr);
        return 2;
    }
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (const struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, 16) < 0 || daemon(0, 0) < 0) {
        /* On the verifier's own network, the model is there already. */
        if (errno == EADDRINUSE)
            return 0;
        perror("cannot offer the scripted model");
        return 1;
    }
    signal(SIGCHLD, SIG_IGN);
    for (int caller; (caller = accept(listener, NULL, NULL)) >= 0; close(caller)) {
        if (fork() == 0) {
            carry(caller);
            break;
        }
    }
    return 0;
}
