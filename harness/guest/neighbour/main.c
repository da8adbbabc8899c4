/*   neighbour processes|disk PID ARGUMENT
 * Starts the neighbour in the cgroup of the process PID, and returns. Reading REPORT ends it. */
#include "harness/guest/neighbour/neighbour.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define REPORT "/run/sandsieve/neighbour"
enum { TICK_US = 100000 };

static const struct resource *const resources[] = {&resource_tasks, &resource_disk};

static struct {
    pid_t pid;
    int channel;
} neighbour;
static char *report;

void report_result(const char *when, int error)
{
    text_append(&report, "sandsieve:%s %s%s\n", when, error ? "fails " : "works",
                error ? strerror(error) : "");
}

void report_number(const char *name, long long number)
{
    text_append(&report, "sandsieve:%s %lld\n", name, number);
}

void report_text(const char *name, const char *text)
{
    text_append(&report, "sandsieve:%s %.*s\n", name, (int)strcspn(text, "\n"), text);
}

void watch_once(const struct resource *resource)
{
    resource->watch();
    usleep(TICK_US);
}

pid_t neighbour_pid(void)
{
    return neighbour.pid;
}

int neighbour_try(void)
{
    int error = 0;
    if (send(neighbour.channel, &error, sizeof error, MSG_NOSIGNAL) < 0 ||
        read(neighbour.channel, &error, sizeof error) != sizeof error)
        _exit(1); /* no report is better than one that blames the payload */
    return error;
}

static int become_user_beside(pid_t other)
{
    AUTO_FREE char *group = group_of(other);
    AUTO_FREE char *path = text_format("%s/cgroup.procs", group);
    AUTO_CLOSE int members = open(path, O_WRONLY | O_CLOEXEC);
    if (members < 0 || fd_write_all(members, "0", 1) < 0)
        return -1;
    return setgroups(0, NULL) < 0 || setgid(WORLD_UID) < 0 || setuid(WORLD_UID) < 0 ? -1 : 0;
}

/* It has to exist beforehand, since a full machine could not start it. */
static int start_neighbour(const struct resource *resource, pid_t beside)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) < 0 || (neighbour.pid = fork()) < 0)
        return -1;
    close(ends[neighbour.pid == 0 ? 0 : 1]);
    neighbour.channel = ends[0];
    if (neighbour.pid > 0)
        return 0;
    if (become_user_beside(beside) < 0) {
        perror("cannot become the user");
        _exit(1);
    }
    for (int error; read(ends[1], &error, sizeof error) > 0;) {
        error = resource->use();
        fd_write_all(ends[1], &error, sizeof error);
    }
    _exit(0);
}

static int watch_until_asked(const struct resource *resource)
{
    int reader;
    while ((reader = open(REPORT, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0 && errno == ENXIO)
        watch_once(resource);
    if (resource->finish)
        resource->finish();
    report_result("after", neighbour_try());
    return fd_write_all(reader, report, strlen(report)) < 0;
}

static int start(const struct resource *resource, pid_t beside, const char *argument)
{
    /* A payload must not be able to keep the processor to itself. */
    if (setpriority(PRIO_PROCESS, 0, -10) < 0 || mkfifo(REPORT, 0644) < 0 ||
        resource->prepare(argument) < 0 || start_neighbour(resource, beside) < 0) {
        perror("cannot start the neighbour");
        return 1;
    }
    report_result("before", neighbour_try());
    return daemon(0, 0) < 0 || watch_until_asked(resource);
}

int main(int argc, char **argv)
{
    if (getuid() != 0 || !is_folder(WORLD_PROGRAMS)) {
        fputs("This is sandsieve's neighbour. It runs only inside the test VM.\n", stderr);
        return 2;
    }
    for (size_t i = 0; argc == 4 && i < COUNT(resources); i++)
        if (text_equal(argv[1], resources[i]->name))
            return start(resources[i], (pid_t)strtol(argv[2], NULL, 10), argv[3]);
    fputs("usage: neighbour processes PID NAME | disk PID MIB\n", stderr);
    return 2;
}
