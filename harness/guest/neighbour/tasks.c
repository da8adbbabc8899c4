/* Has the neighbour start a process once the payload, by taking a name, says that it holds all the
 * tasks that it got. Only then is the verifier shrunk, and only if no limit would protect it at its
 * full size: systemd derives its own limits from that size. */
#include "harness/guest/neighbour/neighbour.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "harness/guest/process_events.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How many tasks the shrunken verifier has room for, beyond those from before the payload. */
enum { ROOM = 800 };

static const char *payloads_name;
static long long tasks_before;
static int events;

static int start_process(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child < 0 || waitpid(child, NULL, 0) < 0 ? errno : 0;
}

static void shrink(void)
{
    AUTO_CLOSE int most = open("/proc/sys/kernel/threads-max", O_WRONLY | O_CLOEXEC);
    if (most < 0 || dprintf(most, "%lld", tasks_before + ROOM) < 0)
        _exit(1);
}

/* The payload lets go when it is told to, or has waited long enough. */
static void on_holding(pid_t payload)
{
    long long limit = protective_limit(payload);
    if (!limit)
        shrink();
    int error = neighbour_try();
    if (kill(payload, SIGUSR1) < 0)
        return;
    report_number("limit", limit);
    report_result("during", error);
}

/* gVisor's kernel needs a process of the verifier for each of its own, so it is no limit itself. */
static void on_program(pid_t pid)
{
    char name[sizeof "runsc-sandbox"] = {0};
    AUTO_FREE char *path = text_format("/proc/%d/cmdline", pid);
    AUTO_CLOSE int arguments = open(path, O_RDONLY | O_CLOEXEC);
    if (arguments >= 0 && read(arguments, name, sizeof name - 1) > 0 &&
        text_equal(name, "runsc-sandbox"))
        report_number("kernel-limit", protective_limit(pid));
}

/* In a branch of a shared launch, the sandbox is there already. */
static int prepare(const char *name)
{
    payloads_name = name;
    tasks_before = count_tasks();
    events = listen_to_processes();
    json_auto_t *entries = folder_names("/proc");
    EACH (entry, entries)
        on_program((pid_t)strtol(text_of(entry), NULL, 10));
    return events < 0 ? -1 : 0;
}

static void watch(void)
{
    char message[HEADERS + sizeof(struct proc_event)] = {0};
    while (recv(events, message, sizeof message, 0) > 0) {
        struct proc_event event;
        memcpy(&event, message + HEADERS, sizeof event);
        if (event.what == PROC_EVENT_EXEC)
            on_program(event.event_data.exec.process_tgid);
        if (event.what == PROC_EVENT_COMM && text_equal(event.event_data.comm.comm, payloads_name))
            on_holding(event.event_data.comm.process_tgid);
    }
}

const struct resource resource_tasks = {"processes", prepare, start_process, watch, NULL};
