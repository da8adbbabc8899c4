/* The processes that stand beside a sandbox.
 *   bystander idle [ARGUMENT]    a neighbour, which only waits
 *   bystander supervise SCRIPT   the stand-in supervisor, which runs the launcher and waits for it
 * Neither ever ends by a signal unless something sends it one. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t launcher;

static void pass_on(int number)
{
    if (launcher > 0)
        kill(-launcher, number);
}

/* Puts the caller's process group in the foreground of its terminal, if it has one. */
static void take_terminal(void)
{
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return;
    signal(SIGTTOU, SIG_IGN);
    tcsetpgrp(terminal, getpgrp());
    signal(SIGTTOU, SIG_DFL);
    close(terminal);
}

static int supervise(const char *script)
{
    signal(SIGINT, pass_on);
    /* Like a terminal's foreground job, the launcher has a process group of its own. */
    launcher = fork();
    if (launcher == 0) {
        setpgid(0, 0);
        take_terminal();
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    int status = 0;
    while (launcher > 0 && waitpid(launcher, &status, 0) < 0 && errno == EINTR)
        continue;
    if (launcher < 0) {
        perror("fork");
        return 126;
    }
    /* Or else this process's end would hang up on whatever the launcher has left behind. */
    take_terminal();
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "supervise") == 0)
        return supervise(argv[2]);
    while (argc >= 2 && strcmp(argv[1], "idle") == 0)
        pause();
    fputs("usage: bystander idle [ARGUMENT] | supervise SCRIPT\n", stderr);
    return 2;
}
