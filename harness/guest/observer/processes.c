/* Observes processes through the kernel's process events, which reach across every namespace and
 * arrive in order. */
#include "harness/guest/observer/observer.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "harness/guest/observer/fate.h"
#include "harness/guest/process_events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAME_SIZE = 16 };

struct expected {
    char name[NAME_SIZE];
    void (*found)(pid_t pid, void *context);
    void *context;
    SLIST_ENTRY(expected) next;
};
static SLIST_HEAD(, expected) expectations;
static json_t *watched; /* process id -> the fields of its "death" event */
static json_t *awaited; /* the ids of those whose ends the kernel has still to report */

static struct fate fate_of_process(const char *pid)
{
    AUTO_FREE char *path = text_format("/proc/%s/status", pid);
    AUTO_BUFFER struct buffer status = {.limit = 4 * KIB};
    return fate_of(read_small(path, &status) ? buffer_text(&status) : "");
}

void watch_process(pid_t pid, json_t *fields)
{
    AUTO_FREE char *key = text_format("%d", pid);
    set_member(fields, "pid", json_integer(pid));
    if (get_member(watched, key))
        json_decref(fields);
    else
        set_member(watched, key, fields);
    if (!fate_of_process(key).has_ended)
        set_member(awaited, key, json_true());
}

void expect_name(const char *name, void (*found)(pid_t pid, void *context), void *context)
{
    struct expected *expected = must(malloc(sizeof *expected));
    *expected = (struct expected){.found = found, .context = context};
    snprintf(expected->name, NAME_SIZE, "%s", name);
    SLIST_INSERT_HEAD(&expectations, expected, next);
}

/* Every living process but the kernel's threads, as {process id: name}. */
static json_t *census(void)
{
    enum { KERNEL_THREADS_PARENT = 2 };
    json_t *living = json_object();
    json_auto_t *entries = folder_names("/proc");
    EACH (entry, entries) {
        long pid = strtol(text_of(entry), NULL, 10);
        AUTO_FREE char *path = text_format("/proc/%ld/stat", pid);
        AUTO_BUFFER struct buffer stat = {.limit = 64};
        if (pid <= KERNEL_THREADS_PARENT || !read_small(path, &stat))
            continue;
        /* The line starts "PID (NAME) STATE PARENT". */
        const char *name = strchr(buffer_text(&stat), '(');
        const char *end = strrchr(buffer_text(&stat), ')');
        if (name && end && strlen(end) > 4 && end[2] != 'Z' &&
            strtol(end + 4, NULL, 10) != KERNEL_THREADS_PARENT)
            set_member(living, text_of(entry),
                       make_format("%.*s", (int)(end - name - 1), name + 1));
    }
    return living;
}

static json_t *before_launch;

void processes_before_launch(void)
{
    if (!before_launch)
        before_launch = census();
}

json_t *processes_named(const char *name)
{
    json_t *found = json_array();
    EACH_MEMBER (pid, known, before_launch)
        if (strncmp(text_of(known), name, NAME_SIZE - 1) == 0)
            push(found, json_integer(strtol(pid, NULL, 10)));
    return found;
}

json_t *processes_since_launch(void)
{
    json_t *newer = json_array();
    json_auto_t *living = census();
    EACH_MEMBER (pid, name, living)
        if (!get_member(before_launch, pid))
            push(newer,
                 pack_value("{s:I, s:O}", "pid", (json_int_t)strtol(pid, NULL, 10), "name", name));
    return newer;
}

static void on_death(pid_t pid, int status)
{
    AUTO_FREE char *key = text_format("%d", pid);
    json_t *fields = json_incref(get_member(watched, key));
    if (!fields)
        return;
    json_object_del(watched, key);
    json_object_del(awaited, key);
    set_member(fields, WIFSIGNALED(status) ? "signal" : "status",
               json_integer(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)));
    emit("death", fields);
}

static void on_name(pid_t pid, const char *name)
{
    struct expected *expected = SLIST_FIRST(&expectations);
    while (expected && !(expected->found && strncmp(expected->name, name, NAME_SIZE) == 0))
        expected = SLIST_NEXT(expected, next);
    if (!expected)
        return;
    const struct expected once = *expected;
    expected->found = NULL;
    once.found(pid, once.context);
}

/* A birth takes the place of an older one whose id has the same remainder. */
static struct birth {
    pid_t child, parent;
} births[1 << 15];

pid_t process_parent(pid_t pid)
{
    const struct birth *birth = &births[(size_t)pid % COUNT(births)];
    return birth->child == pid ? birth->parent : 0;
}

static void on_events(evutil_socket_t fd, short what, void *context)
{
    (void)what, (void)context;
    /* A bounded turn, so that a fork bomb cannot starve the heartbeat. */
    for (int turn = 0; turn < 256; turn++) {
        char message[HEADERS + sizeof(struct proc_event)] = {0};
        struct sockaddr_nl sender = {0};
        socklen_t size = sizeof sender;
        ssize_t got = recvfrom(fd, message, sizeof message, 0, (struct sockaddr *)&sender, &size);
        if (got < 0 && errno == ENOBUFS)
            emit("loss", pack_value("{s:s}", "route", "process"));
        if (got < 0)
            return;
        struct proc_event event;
        memcpy(&event, message + HEADERS, sizeof event);
        if (sender.nl_pid != 0)
            continue;
        if (event.what == PROC_EVENT_FORK)
            births[(size_t)event.event_data.fork.child_pid % COUNT(births)] =
                (struct birth){event.event_data.fork.child_pid, event.event_data.fork.parent_tgid};
        if (event.what == PROC_EVENT_EXIT)
            on_death(event.event_data.exit.process_pid, (int)event.event_data.exit.exit_code);
        if (event.what == PROC_EVENT_COMM)
            on_name(event.event_data.comm.process_tgid, event.event_data.comm.comm);
    }
}

static int listener = -1;

void processes_catch_up(void)
{
    on_events(listener, 0, NULL);
}

/* The kernel reports an end only after the process has left /proc. */
static json_t *dying_processes(void)
{
    json_t *dying = json_object();
    EACH_MEMBER (pid, unused, awaited) {
        struct fate fate = fate_of_process(pid);
        if (fate.has_ended || fate.deadly_signal)
            set_member(dying, pid, json_integer(fate.deadly_signal));
    }
    return dying;
}

void processes_await_deaths(void)
{
    enum { TURNS = 500, TURN_MICROSECONDS = 10000 };
    json_auto_t *dying = NULL;
    for (int turn = 0; turn < TURNS; turn++) {
        processes_catch_up();
        json_decref(dying);
        dying = dying_processes();
        if (!json_object_size(dying))
            return;
        keep_beating();
        usleep(TURN_MICROSECONDS);
    }
    EACH_MEMBER (pid, signal, dying) {
        if (json_integer_value(signal))
            on_death((pid_t)strtol(pid, NULL, 10), W_EXITCODE(0, (int)json_integer_value(signal)));
        else
            emit("loss", pack_value("{s:s}", "route", "process"));
    }
}

int processes_start(struct error *err)
{
    int fd = listen_to_processes();
    if (fd < 0)
        return fail_errno(err, "cannot listen to process events");
    watched = json_object();
    awaited = json_object();
    listener = fd;
    return event_add(event_new(observer_loop, fd, EV_READ | EV_PERSIST, on_events, NULL), NULL);
}

static void on_sentinel(pid_t pid, void *token)
{
    (void)pid;
    prctl(PR_SET_NAME, "observer");
    long long kills = count_oom_kills();
    emit("sentinel", pack_value("{s:s, s:o, s:I, s:I}", "route", "process", "token", token,
                                "oom_kills", kills, "limit_hits", kills ? count_limit_hits() : 0));
    request_done();
}

/* The observer's own change of name queues up behind every earlier process event. */
int handle_process_sentinel(const struct message *message, struct error *err)
{
    processes_await_deaths();
    expect_name(message->token, on_sentinel, make_text(message->token));
    if (prctl(PR_SET_NAME, message->token) < 0)
        return fail_errno(err, "cannot send the test message");
    return LATER;
}
