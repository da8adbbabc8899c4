/* Starts programs as root or as the ordinary user, with the environment of a login shell. */
#include "harness/guest/observer/observer.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/guest/observer/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct child {
    pid_t pid;
    void (*on_exit)(int status, void *context);
    void *context;
    SLIST_ENTRY(child) next;
};
static SLIST_HEAD(, child) children;

uid_t uid_of(enum user user)
{
    return user == USER_ROOT ? 0 : WORLD_UID;
}

static void join_session(void)
{
    AUTO_BUFFER struct buffer lines = {.limit = 16 * KIB};
    AUTO_BUFFER struct buffer line = {.limit = KIB};
    setenv("XDG_RUNTIME_DIR", "/run/user/1000", 1);
    read_small(WORLD_SESSION, &lines);
    while (buffer_take_line(&lines, &line))
        putenv(text_copy(buffer_text(&line)));
}

static void set_environment(uid_t uid, struct pairs variables)
{
    clearenv();
    setenv("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", 1);
    setenv("HOME", uid ? WORLD_HOME : "/root", 1);
    setenv("USER", uid ? WORLD_USER : "root", 1);
    setenv("LOGNAME", uid ? WORLD_USER : "root", 1);
    setenv("SHELL", "/bin/bash", 1);
    if (uid)
        join_session();
    FOR_EACH (variable, variables)
        setenv(variable->name, variable->text, 1);
}

/* Returns only if something failed, with errno set. */
static void enter_child(const struct spawn *how, int terminal)
{
    uid_t uid = uid_of(how->user);
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    signal(SIGPIPE, SIG_DFL);
    set_environment(uid, how->variables);
    if (setsid() < 0 || (how->on_terminal && ioctl(terminal, TIOCSCTTY, 0) < 0) ||
        dprintf(score, "%d", how->expendable ? 1000 : 0) < 0 ||
        dup2(how->in ? how->in : null, STDIN_FILENO) < 0 ||
        dup2(how->out ? how->out : null, STDOUT_FILENO) < 0 ||
        dup2(how->err ? how->err : null, STDERR_FILENO) < 0 || become(uid) < 0 ||
        chdir(how->folder && *how->folder ? how->folder : "/") < 0)
        return;
    execv(how->argv[0], (char *const *)how->argv);
}

static pid_t fork_as(pid_t pid)
{
    struct clone_args args = {
        .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&pid, .set_tid_size = 1};
    return pid ? (pid_t)syscall(SYS_clone3, &args, sizeof args) : fork();
}

pid_t spawn(const struct spawn *how, struct error *err)
{
    int report[2];
    int terminal = how->on_terminal ? terminal_open(uid_of(how->user)) : 0;
    if (terminal < 0 || pipe2(report, O_CLOEXEC) < 0)
        return fail_errno(err, "cannot start %s", how->argv[0]);
    pid_t pid = fork_as(how->pid);
    int problem = errno;
    if (pid == 0) {
        enter_child(how, terminal);
        problem = errno;
        fd_write_all(report[1], &problem, sizeof problem);
        _exit(127);
    }
    close(report[1]);
    bool failed = pid < 0 || read(report[0], &problem, sizeof problem) > 0;
    close(report[0]);
    errno = problem;
    if (failed)
        return fail_errno(err, "cannot start %s", how->argv[0]);

    struct child *child = must(malloc(sizeof *child));
    *child = (struct child){.pid = pid, .on_exit = how->on_exit, .context = how->context};
    SLIST_INSERT_HEAD(&children, child, next);
    return pid;
}

static void on_child(evutil_socket_t number, short what, void *context)
{
    (void)number, (void)what, (void)context;
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        struct child *child = SLIST_FIRST(&children);
        while (child && child->pid != pid)
            child = SLIST_NEXT(child, next);
        if (!child)
            continue;
        child->pid = 0;
        if (child->on_exit)
            child->on_exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                           child->context);
    }
}

void spawn_start(void)
{
    event_add(evsignal_new(observer_loop, SIGCHLD, on_child, NULL), NULL);
}

struct shell {
    int output;
    json_t *fields;
};

static void on_shell_exit(int status, void *context)
{
    struct shell *shell = context;
    AUTO_BUFFER struct buffer output = {.limit = 64 * KIB};
    off_t size = lseek(shell->output, 0, SEEK_END);
    lseek(shell->output, size > (off_t)output.limit ? size - (off_t)output.limit : 0, SEEK_SET);
    fd_read_all(shell->output, &output);
    set_member(shell->fields, "status", json_integer(status));
    set_member(shell->fields, "data", make_bytes(buffer_text(&output), output.size));
    emit("ran", shell->fields);
    close(shell->output);
    free(shell);
    request_done();
}

/* Output goes to a file, not a pipe, so that a script may leave daemons running. */
int handle_shell(const struct message *message, struct error *err)
{
    const char *const argv[] = {"/bin/sh", "-ec", message->shell.script, NULL};
    struct shell *shell = must(malloc(sizeof *shell));
    shell->output = memfd_create("output", MFD_CLOEXEC);
    shell->fields = pack_value("{s:s, s:s*}", "purpose", message->shell.purpose, "trial",
                               text_or(message->shell.trial, NULL));
    const struct spawn how = {.argv = argv,
                              .user = message->shell.user,
                              .folder = message->shell.folder,
                              .variables = message->shell.variables,
                              .out = shell->output,
                              .err = shell->output,
                              .on_exit = on_shell_exit,
                              .context = shell};
    if (spawn(&how, err) > 0)
        return LATER;
    close(shell->output);
    json_decref(shell->fields);
    free(shell);
    return -1;
}
