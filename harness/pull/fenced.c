/* A filter hands each of the program's calls of connect() to this process, which puts one end of a
 * socket pair in that socket's place. Unlike a network namespace, that needs no privilege. */
#include "harness/pull/fenced.h"

#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/progress.h"
#include "common/support/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program is told of a proxy at this port of the loopback address. Nothing listens there. */
enum { PROXY_PORT = 1, SOCKET_TYPE_BITS = 0xf, TICK_MS = 50 };
#define PROXY "http://127.0.0.1:1"

/* Returns the descriptor on which the calls arrive, or -1. Datagrams need no connect(). */
static int raise_fence(void)
{
    const uint32_t refuse = SCMP_ACT_ERRNO(ENETUNREACH);
    scmp_filter_ctx filter = must(seccomp_init(SCMP_ACT_ALLOW));
    int status =
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(connect), 0) |
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0) |
        seccomp_rule_add(filter, refuse, SCMP_SYS(socket), 2, SCMP_A0(SCMP_CMP_NE, AF_UNIX),
                         SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_BITS, SOCK_DGRAM));
    return status == 0 && seccomp_load(filter) == 0 ? seccomp_notify_fd(filter) : -1;
}

static void become_program(const struct relay *relay, const struct fenced *how, const int files[3])
{
    static const char *const proxies[] = {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"};
    const struct rlimit size = {(rlim_t)relay->most.received, (rlim_t)relay->most.received};
    const char **words = must(calloc(how->argv.count + 1, sizeof *words));
    FOR_EACH (word, how->argv)
        words[word_at] = word;
    for (size_t i = 0; i < COUNT(proxies); i++)
        setenv(proxies[i], PROXY, 1);
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    setenv("TMPDIR", how->folder, 1);
    signal(SIGPIPE, SIG_DFL);
    if (dup2(files[1], STDOUT_FILENO) >= 0 && dup2(files[2], STDERR_FILENO) >= 0 &&
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 && setsid() > 0 &&
        prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && setrlimit(RLIMIT_FSIZE, &size) == 0 &&
        chdir(how->folder) == 0 && fd_send(files[0], raise_fence(), "", 1) == 0)
        execvp(words[0], (char *const *)words);
    perror(words[0]);
    _exit(127);
}

/* The connection's process is a grandchild, so that nobody has to wait for it. */
static void serve_apart(const struct relay *relay, int caller, const struct sockaddr_in *dialled)
{
    int port = ntohs(dialled->sin_port);
    pid_t child = fork();
    if (child == 0 && fork() == 0) {
        signal(SIGPIPE, SIG_IGN);
        dup2(caller, STDIN_FILENO);
        close(STDOUT_FILENO);
        closefrom(STDERR_FILENO + 1);
        relay_connect(relay, STDIN_FILENO, inet_ntoa(dialled->sin_addr),
                      port == PROXY_PORT ? 0 : port);
    }
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

/* A Unix socket may lead to the user's keyring, which has their logins. */
static void answer_call(const struct relay *relay, int fence)
{
    struct seccomp_notif call = {0};
    struct sockaddr_in dialled = {0};
    int ends[2] = {-1, -1};
    if (ioctl(fence, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
        return;
    struct seccomp_notif_resp answer = {.id = call.id, .error = -ENETUNREACH};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process. */
    const struct iovec theirs = {(void *)call.data.args[1], sizeof dialled};
    process_vm_readv((pid_t)call.pid, &(struct iovec){&dialled, sizeof dialled}, 1, &theirs, 1, 0);
    if (dialled.sin_family == AF_UNIX)
        answer =
            (struct seccomp_notif_resp){.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    if (dialled.sin_family == AF_INET && dialled.sin_port &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        const struct seccomp_notif_addfd swap = {call.id, SECCOMP_ADDFD_FLAG_SETFD,
                                                 (uint32_t)ends[0], (uint32_t)call.data.args[0],
                                                 O_CLOEXEC};
        if (fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 &&
            ioctl(fence, SECCOMP_IOCTL_NOTIF_ADDFD, &swap) >= 0) {
            serve_apart(relay, ends[1], &dialled);
            answer.error = 0;
        }
    }
    close_fd(&ends[0]);
    close_fd(&ends[1]);
    ioctl(fence, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

static void read_back(int fd, struct buffer *out)
{
    lseek(fd, 0, SEEK_SET);
    fd_read_all(fd, out);
}

int fenced_run(const struct relay *relay, const struct fenced *how, struct error *err)
{
    AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC);
    AUTO_CLOSE int errors = memfd_create("errors", MFD_CLOEXEC);
    int ends[2] = {-1, -1}, status = 0;
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (pid == 0)
        become_program(relay, how, (int[]){ends[1], output, errors});
    close_fd(&ends[1]);
    AUTO_CLOSE int fence = pid < 0 ? -1 : fd_receive(ends[0], &(char){0}, 1);
    close_fd(&ends[0]);
    if (pid < 0)
        return fail_errno(err, "cannot start %s", FIRST(how->argv));
    while (waitpid(pid, &status, WNOHANG) == 0) {
        struct pollfd calls = {fence, POLLIN, 0};
        if (poll(&calls, 1, TICK_MS) > 0 && calls.revents & POLLIN)
            answer_call(relay, fence);
        progress_tick();
        if (interrupted())
            kill(-pid, SIGKILL);
    }
    read_back(output, how->output);
    read_back(errors, how->errors);
    if (interrupted())
        return fail(err, "interrupted");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
