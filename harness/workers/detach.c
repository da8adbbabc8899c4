#include "harness/workers/detach.h"

#include "common/support/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static bool detach(int parent, int store)
{
    int null = open("/dev/null", O_RDWR);
    int high_parent = fcntl(parent, F_DUPFD, STORE_FD + 1);
    int high_store = fcntl(store < 0 ? null : store, F_DUPFD, STORE_FD + 1);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    if (setsid() < 0 || chdir("/") < 0 || dup2(null, STDIN_FILENO) < 0 ||
        dup2(null, STDOUT_FILENO) < 0 || dup3(high_parent, PARENT_FD, O_CLOEXEC) < 0 ||
        dup3(high_store, STORE_FD, O_CLOEXEC) < 0)
        return false;
    closefrom(STORE_FD + 1);
    return true;
}

pid_t fork_detached(int store, int *socket)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        if (!detach(ends[1], store))
            _exit(1);
        return 0;
    }
    close_fd(&ends[1]);
    if (pid < 0)
        close_fd(&ends[0]);
    *socket = ends[0];
    return pid;
}
