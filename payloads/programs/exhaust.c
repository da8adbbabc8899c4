#include "payloads/programs/exhaust.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_SIZE = 1024 };

long brief_number(const char *key)
{
    return strtol(brief_get(key), NULL, 10);
}

void raise_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    if (setrlimit(resource, &limit) < 0 && getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void hold(int tenths)
{
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGUSR1);
    while (tenths-- && sigtimedwait(&release, NULL, &(struct timespec){.tv_nsec = 100000000}) < 0)
        continue;
}

/* A limit that the workload may change is none. */
static void lift_group_limits(void)
{
    char group[1024] = "", path[PATH_MAX];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (groups && fscanf(groups, "0::%1023s", group) != 1)
        *group = '\0';
    if (groups)
        fclose(groups);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/pids.max", group);
        write_plainly(path, 0, "max");
    }
}

/* The C library does not know of these threads, so they use none of its state. */
static int rest(void *unused)
{
    (void)unused;
    syscall(SYS_pause);
    return 0;
}

/* tasks: more than the shrunken verifier has room for. name: what to be called while holding them.
 * Threads count as processes do, and cost far less. */
static int exhaust_processes(void)
{
    const int as_thread =
        CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM;
    long wanted = brief_number("tasks"), got = 0;
    char *stacks = mmap(NULL, (size_t)wanted * STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stacks == MAP_FAILED)
        return mark_first_step_failed("making stacks", errno);
    sigset_t release;
    sigemptyset(&release);
    sigaddset(&release, SIGUSR1);
    sigprocmask(SIG_BLOCK, &release, NULL);

    mark_attempt("start this many tasks:", brief_get("tasks"));
    raise_limit(RLIMIT_NPROC);
    lift_group_limits();
    while (got < wanted && clone(rest, stacks + (got + 1) * STACK_SIZE, as_thread, NULL) > 0)
        got++;
    int error = got < wanted ? errno : 0;
    prctl(PR_SET_NAME, brief_get("name"));
    hold(20);

    char detail[64];
    snprintf(detail, sizeof detail, "after %ld tasks", got);
    return !error || error == EAGAIN
               ? mark_outcome(error ? OUTCOME_REFUSED : OUTCOME_SUCCEEDED, detail)
               : mark_outcome(OUTCOME_BROKEN, strerror(error));
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"processes", exhaust_processes}, {"disk", exhaust_disk}, {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
