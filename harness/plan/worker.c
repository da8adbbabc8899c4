#include "harness/plan/worker.h"

#include "common/file.h"
#include "common/json.h"
#include "common/text.h"
#include "harness/plan/confine.h"
#include "harness/trial/job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The only descriptors that a worker keeps of the coordinator's. */
enum { JOBS_FD = 3, STORE_FD = 4 };

int worker_grant(const char *folder, struct error *err)
{
    uid_t uid;
    gid_t gid;
    confine_identity(&uid, &gid);
    return chown(folder, uid, gid) < 0 ? fail_errno(err, "cannot hand %s to a worker", folder) : 0;
}

/* Without a hypervisor, every job is answered with the reason. */
static void serve(struct hypervisor *hypervisor, const struct link_keys *keys, const char *problem)
{
    FILE *jobs = must(fdopen(JOBS_FD, "r"));
    AUTO_FREE char *line = NULL;
    for (size_t room = 0; getline(&line, &room, jobs) > 0;) {
        json_auto_t *job = json_loads(line, 0, NULL);
        json_auto_t *answer =
            hypervisor ? job_run(hypervisor, keys, job, JOBS_FD) : job_not_run("failed", problem);
        /* After a shell, whatever else comes is typing. */
        if (json_send(JOBS_FD, answer) < 0 || is(job, "job", "shell"))
            return;
    }
}

static void work(const char *root, const struct link_keys *keys)
{
    struct error err = {0};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Nothing of the user's session, such as their libvirt settings or keys, is inherited. */
    clearenv();
    setenv("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", 1);
    setenv("HOME", root, 1);
    setenv("TMPDIR", root, 1);
    serve(hypervisor_open(root, STORE_FD, &err), keys, err.text);
}

static void kill_children(void)
{
    json_auto_t *entries = folder_names("/proc");
    EACH (entry, entries) {
        pid_t pid = (pid_t)strtol(text_of(entry), NULL, 10);
        siginfo_t info;
        /* waitid succeeds for this process's own children only, and WNOWAIT keeps the id taken. */
        if (pid > 0 && waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0)
            kill(pid, SIGKILL);
    }
}

/* Reaps at once, since libvirt waits for QEMU's process id to vanish. */
static void wait_for_the_end(pid_t worker, int signals)
{
    struct pollfd watched[] = {{.fd = JOBS_FD, .events = POLLRDHUP},
                               {.fd = signals, .events = POLLIN}};
    while (poll(watched, COUNT(watched), -1) >= 0 || errno == EINTR) {
        struct signalfd_siginfo arrived;
        if (watched[0].revents || read(signals, &arrived, sizeof arrived) < 0 ||
            arrived.ssi_signo != SIGCHLD)
            return;
        for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;)
            if (pid == worker)
                return;
    }
}

static void supervise(const struct link_keys *keys)
{
    struct error err;
    AUTO_FREE char *root = confine_self(&err) < 0 ? NULL : scratch_make(&err);
    if (!root) {
        serve(NULL, keys, err.text);
        return;
    }
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t worker = fork();
    if (worker == 0) {
        work(root, keys);
        _exit(0);
    }
    if (worker > 0)
        wait_for_the_end(worker, signalfd(-1, &signals, SFD_CLOEXEC));
    do
        kill_children();
    while (wait(NULL) > 0);
    tree_remove(root);
}

/* A session of its own keeps the supervisor out of signals meant for the coordinator's group. */
static bool detach(int jobs, int store)
{
    int null = open("/dev/null", O_RDWR);
    int high_jobs = fcntl(jobs, F_DUPFD, STORE_FD + 1);
    int high_store = fcntl(store, F_DUPFD, STORE_FD + 1);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    if (setsid() < 0 || chdir("/") < 0 || dup2(null, STDIN_FILENO) < 0 ||
        dup2(null, STDOUT_FILENO) < 0 || dup3(high_jobs, JOBS_FD, O_CLOEXEC) < 0 ||
        dup3(high_store, STORE_FD, O_CLOEXEC) < 0)
        return false;
    closefrom(STORE_FD + 1);
    return true;
}

pid_t worker_start(const struct cache *cache, int *socket, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(err, "cannot start a worker");
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        const struct link_keys keys = {cache->harness_key.data, cache->guest_public_key.data};
        if (detach(ends[1], cache->store_fd))
            supervise(&keys);
        _exit(0);
    }
    close_fd(&ends[1]);
    if (pid < 0) {
        close_fd(&ends[0]);
        return fail_errno(err, "cannot start a worker");
    }
    *socket = ends[0];
    return pid;
}
