/* Runs a command as a user would, and watches what it costs. */
#include "bench/bench.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAMPLE_MS = 250 };

/* Empty if the process has gone. */
static char *read_proc(long pid, const char *name)
{
    AUTO_FREE char *path = text_format("/proc/%ld/%s", pid, name);
    AUTO_BUFFER struct buffer text = {.limit = 64 * KIB};
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    fd_read_all(fd, &text);
    return text_copy(buffer_text(&text));
}

/* The proportional set size of a process and its descendants. */
static long tree_kib(long pid)
{
    AUTO_FREE char *name = read_proc(pid, "comm");
    if (text_starts(name, "qemu-system"))
        return 0;
    AUTO_FREE char *memory = read_proc(pid, "smaps_rollup");
    AUTO_FREE char *list = text_format("task/%ld/children", pid);
    AUTO_FREE char *children = read_proc(pid, list);
    const char *field = strstr(memory, "\nPss:");
    long kib = field ? strtol(field + strlen("\nPss:"), NULL, 10) : 0;
    char *rest = children;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        kib += tree_kib(child);
    return kib;
}

static pid_t start(struct texts argv, const char *log)
{
    AUTO_FREE const char **words = must(calloc(argv.count + 1, sizeof *words));
    FOR_EACH (word, argv)
        words[word_at] = word;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t pid = -1;
    posix_spawn(&pid, argv.items[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

static double milliseconds(struct timeval time)
{
    return (double)time.tv_sec * 1000 + (double)time.tv_usec / 1000;
}

int run_timed(const struct bench *bench, struct texts argv, int tolerated, struct cost *cost,
              struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char *command = texts_join(&arena, argv, " ");
    AUTO_FREE char *log = text_format("%s/log", bench->folder);
    long long started = now_ms();
    pid_t pid = start(argv, log);
    AUTO_CLOSE int process = pid < 0 ? -1 : (int)syscall(SYS_pidfd_open, pid, 0);
    if (process < 0)
        return fail(err, "cannot start %s", command);
    *cost = (struct cost){0};
    while (poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, SAMPLE_MS) == 0) {
        double mb = (double)tree_kib(pid) * 1024 / 1e6;
        cost->peak_mb = mb > cost->peak_mb ? mb : cost->peak_mb;
    }
    cost->ms = (double)(now_ms() - started);
    int status = 0;
    struct rusage used = {0};
    wait4(pid, &status, 0, &used);
    cost->cpu_ms = milliseconds(used.ru_utime) + milliseconds(used.ru_stime);
    cost->largest_mb = (double)used.ru_maxrss * 1024 / 1e6;
    if (status == 0 || (WIFEXITED(status) && WEXITSTATUS(status) == tolerated))
        return 0;
    return fail(err, "`%s` failed; see %s", command, log);
}
