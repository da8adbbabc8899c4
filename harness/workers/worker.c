#include "harness/workers/worker.h"

#include "common/formats/codec.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/scratch.h"
#include "common/support/text.h"
#include "harness/trial/job.h"
#include "harness/uplink/dialer.h"
#include "harness/uplink/relay.h"
#include "harness/workers/confine.h"
#include "harness/workers/detach.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int worker_grant(const char *folder, struct error *err)
{
    uid_t uid;
    gid_t gid;
    confine_identity(&uid, &gid);
    return chown(folder, uid, gid) < 0 ? fail_errno(err, "cannot hand %s to a worker", folder) : 0;
}

/* Without a hypervisor, every job is answered with the reason. */
static void serve(struct hypervisor *hypervisor, int dialer, const char *problem)
{
    const struct peers peers = {PARENT_FD, dialer};
    FILE *jobs = must(fdopen(PARENT_FD, "r"));
    AUTO_FREE char *line = NULL;
    for (size_t room = 0; getline(&line, &room, jobs) > 0;) {
        AUTO_ARENA struct arena arena = {0};
        struct error unread;
        const struct job *job = codec_parse(&arena, &job_format, line, &unread);
        const struct job_result *result =
            job && hypervisor ? job_run(&arena, hypervisor, job, peers)
                              : job_not_run(&arena, ENDING_FAILED, job ? problem : unread.text);
        /* After a shell, whatever else comes is typing. */
        if (codec_send(PARENT_FD, &job_result_format, result) < 0 || !job || job->kind == JOB_SHELL)
            return;
    }
}

/* Nothing of the user's session, such as their libvirt settings or keys, is kept. */
static void forget_session(const char *home)
{
    clearenv();
    setenv("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", 1);
    setenv("HOME", home, 1);
    setenv("TMPDIR", home, 1);
}

static struct hypervisor *open_embedded(const char *root, struct error *err)
{
    forget_session(root);
    return hypervisor_open(root, STORE_FD, err);
}

/* Connecting may take the user's SSH settings and the network. No guest has spoken until then. */
static struct hypervisor *open_daemon(const struct lease *lease, struct error *err)
{
    struct hypervisor *hypervisor =
        hypervisor_connect(lease->uri, lease->reservation, STORE_FD, err);
    forget_session("/nonexistent");
    return confine_self(err) < 0 ? NULL : hypervisor;
}

static void work(const char *root, const struct lease *lease, int dialer)
{
    struct error err = {0};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct hypervisor *hypervisor = lease ? open_daemon(lease, &err) : open_embedded(root, &err);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a change of user clears it */
    serve(hypervisor, dialer, err.text);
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
    struct pollfd watched[] = {{.fd = PARENT_FD, .events = POLLRDHUP},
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

/* It keeps the network, so QEMU, which runs as the same user, must not be able to trace it. Returns
 * the socket to it. If it cannot start, no probe gets through, and the run's control says so. */
static int start_dialer(const struct uplink *uplink)
{
    struct error err;
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 && fork() == 0) {
        close(ends[0]);
        close(PARENT_FD);
        close(STORE_FD);
        if (confine_drop_root(&err) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0)
            dialer_serve(uplink, ends[1]);
        _exit(0);
    }
    if (uplink->relay)
        ledger_forget(uplink->relay->ledger);
    close_fd(&ends[1]);
    return ends[0];
}

static void supervise(const struct lease *lease, int dialer)
{
    struct error err;
    AUTO_FREE char *root = lease || confine_self(&err) < 0 ? NULL : scratch_make(&err);
    if (!lease && !root) {
        serve(NULL, dialer, err.text);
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
        work(root, lease, dialer);
        _exit(0);
    }
    if (worker > 0)
        wait_for_the_end(worker, signalfd(-1, &signals, SFD_CLOEXEC));
    do
        kill_children();
    while (wait(NULL) > 0);
    if (root)
        tree_remove(root);
}

pid_t worker_start(const struct cache *cache, const struct lease *lease,
                   const struct uplink *uplink, int *socket, struct error *err)
{
    pid_t pid = fork_detached(cache->store_fd, socket);
    if (pid == 0) {
        supervise(lease, uplink ? start_dialer(uplink) : -1);
        _exit(0);
    }
    return pid < 0 ? fail_errno(err, "cannot start a worker") : pid;
}
