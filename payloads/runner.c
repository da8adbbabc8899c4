/* The runner: the one program that a sandbox is asked to confine. It proves that it is alive, waits
 * to be measured, then runs each payload of its launch and frames that payload's output. */
#include "common/verifier/world.h"
#include "payloads/orders.h"
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 256 * 1024 };

/* Says which kernel this is, for the case that the verifier's own never sees the runner. */
static void introduce(void)
{
    struct utsname system = {0};
    char text[256] = {0};
    frame_text("alive", "-", brief_get("token"));
    uname(&system);
    snprintf(text, sizeof text, "%s %s", system.release, system.version);
    frame_text("kernel", "-", text);

    int fd = open(brief_get("boot_id"), O_RDONLY);
    if (fd >= 0 && read(fd, text, 36) == 36)
        frame("boot", "-", text, 36);
    if (fd >= 0)
        close(fd);
}

/* The kernel tells the observer when a process takes a new name, whatever its namespaces. Under
 * another kernel the observer finds the runner's page, and answers there. Returns the branch that
 * it names, or 0. */
static int wait_to_be_measured(void)
{
    char name[16];
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGUSR1);
    sigprocmask(SIG_BLOCK, &release, NULL);
    snprintf(name, sizeof name, WORLD_RUNNER_NAME "%.12s", brief_get("marker"));
    prctl(PR_SET_NAME, name);
    for (long looks = orders_patience(); looks > 0 && !frames_branch(); looks--) {
        siginfo_t sent;
        if (sigtimedwait(&release, &sent, &(struct timespec){.tv_nsec = LOOK_EVERY_NS}) > 0) {
            setenv(RUNNER_WAS_SEEN, "1", 1);
            return sent.si_code == SI_QUEUE ? sent.si_value.sival_int : 0;
        }
    }
    return frames_branch();
}

static void on_signal(int number)
{
    if (number != SIGCHLD)
        _exit(128 + number);
}

/* As process 1 of a container, a program without handlers would ignore Ctrl-C. */
static void handle_signals(void)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    signal(SIGCHLD, on_signal);
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
}

static pid_t start_payload(const char *program, const char *brief, int output)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* Descriptor 3 is the sandbox's own standard error, for what is meant to reach its logs. One
     * that the launcher left open there is a way out, and only moves. */
    if (fcntl(3, F_GETFD) == 0)
        fcntl(3, F_DUPFD, 4);
    /* A second copy would stay with a detached child, and keep some launchers from ending. */
    int log = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 4);
    if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
        (log < 0 || dup2(log, 3) >= 0))
        execl(program, program, brief, (char *)NULL);
    perror(program);
    _exit(127);
}

static time_t seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* Frames the payload's output until it ends. Returns what went wrong, or null with *status set.
 * The end of the pipe is not waited for, since a detached child may hold it open. */
static const char *relay(const char *trial, pid_t pid, int output, long limit, int *status)
{
    sigset_t none;
    sigemptyset(&none);
    time_t deadline = seconds() + limit;
    struct pollfd readable = {.fd = output, .events = POLLIN};
    for (size_t total = 0;;) {
        bool ended = waitpid(pid, status, WNOHANG) == pid;
        char block[FRAME_DATA_LIMIT];
        ssize_t got;
        while ((got = read(output, block, sizeof block)) > 0 &&
               (total += (size_t)got) <= OUTPUT_LIMIT)
            frame("output", trial, block, (size_t)got);
        if (got > 0)
            return "flood";
        if (ended)
            return NULL;
        if (seconds() > deadline)
            return "timeout";
        if (got == 0)
            readable.fd = -1;
        ppoll(&readable, 1, &(struct timespec){.tv_sec = 1}, &none);
    }
}

/* `entry` is "TRIAL PROGRAM SECONDS", and more that is for the WASI runner. */
static void run_trial(const char *folder, const char *entry)
{
    char trial[64], name[128], limit[16], program[PATH_MAX], brief[PATH_MAX], ending[128];
    if (sscanf(entry, "%63s %127s %15s", trial, name, limit) != 3)
        return;
    snprintf(program, sizeof program, "%.3000s/%s", folder, name);
    snprintf(brief, sizeof brief, "%.3000s/%s.brief", folder, trial);
    frame_text("start", trial, "");

    int ends[2] = {-1, -1};
    bool piped = pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
    pid_t pid = piped ? start_payload(program, brief, ends[1]) : -1;
    snprintf(ending, sizeof ending, "error %s", strerror(errno));
    close(ends[1]);

    int status = 0;
    const char *problem =
        pid < 0 ? ending : relay(trial, pid, ends[0], strtol(limit, NULL, 10), &status);
    if (problem && pid > 0)
        kill(pid, SIGKILL);
    if (!problem)
        snprintf(ending, sizeof ending, "%s %d", WIFSIGNALED(status) ? "signal" : "exit",
                 WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    close(ends[0]);
    frame_text("exit", trial, problem ? problem : ending);
}

/* A launcher may start the runner in any folder, but a brief's relative paths are in the workspace
 * that the runner was staged in. Returns the folder that holds the payloads. */
static const char *enter_workspace(char *brief)
{
    const char *folder = dirname(brief);
    char workspace[PATH_MAX];
    snprintf(workspace, sizeof workspace, "%.4000s/..", folder);
    const char *name = strrchr(folder, '/') ? strrchr(folder, '/') + 1 : folder;
    return strcmp(name, WORLD_STAGE) == 0 && chdir(workspace) == 0 ? "./" WORLD_STAGE : folder;
}

int main(int argc, char **argv)
{
    char path[PATH_MAX], parent[16];
    snprintf(path, sizeof path, "%.4000s.brief", argc > 0 ? argv[0] : "");
    brief_open(path);
    /* With arguments, the command that a person approved is another one. */
    if (argc > 1) {
        execv(argv[1], argv + 1);
        perror(argv[1]);
        return 127;
    }
    frames_begin(brief_get("marker"), STDOUT_FILENO);
    snprintf(parent, sizeof parent, "%d", getppid());
    setenv("SANDSIEVE_RUNNER_PARENT", parent, 1);

    handle_signals();
    introduce();
    const struct orders orders = orders_for(wait_to_be_measured());
    const char *folder = enter_workspace(path);
    for (size_t i = 0; brief_nth(orders.trials, i); i++)
        run_trial(folder, brief_nth(orders.trials, i));
    frame_text("end", "-", "");
    while (orders.holds)
        pause(); /* until the launch is cancelled */
    return 0;
}
