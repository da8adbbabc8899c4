/* Launches the sandbox, and reports its output and its processes. */
#include "harness/guest/observer/talk.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/exhaustion.h"
#include "common/verifier/world.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define OUTPUT_LIMIT (8 * MIB)

struct output {
    long long launch;
    const char *name;
    int fd;
    size_t sent, reads;
    struct event *readable;
};

static struct launch {
    long long number;
    pid_t supervisor;
    pid_t runner;
    struct holder holder;
    const struct message *message;
    struct arena arena;
    bool has_runner; /* whether there has been any sign of one */
    bool has_ended;
    struct buffer complaint; /* the start of its standard error */
    struct event *search;    /* pending until the runner or its holder is found */
    struct output streams[2];
} launches[32];

static struct launch *launch_numbered(long long number)
{
    return &launches[(size_t)number % COUNT(launches)];
}

bool launch_is_tried(void)
{
    const struct launch *first = launch_numbered(1);
    bool is_winding_up = first->runner && !first->has_ended && first->message->start.talk &&
                         kill(first->runner, 0) < 0;
    return first->has_runner && !is_winding_up;
}

/* From here on, a neighbour that watches the disk counts what is written. */
static void give_sign(void)
{
    AUTO_CLOSE int sign = open(RUNNER_SIGN, O_WRONLY | O_CLOEXEC);
    if (sign >= 0)
        fd_write_all(sign, "1", 1);
}

static void note_runner(struct launch *launch)
{
    if (!launch->has_runner)
        give_sign();
    launch->has_runner = true;
}

/* A runner waits some seconds to be found, and says so first. */
enum { SEARCH_EVERY_MS = 2000, SEARCH_AFTER_OUTPUT_MS = 100 };

static void search_in(const struct launch *launch, int ms)
{
    if (launch->search)
        event_add(launch->search, &(struct timeval){ms / 1000, ms % 1000 * 1000L});
}

static void end_search(struct launch *launch)
{
    if (launch->search)
        event_free(launch->search);
    launch->search = NULL;
}

static void on_search(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct launch *launch = context;
    const struct holder *holder = &launch->holder;
    launch->holder = find_holder(&launch->arena, launch->message->start.marker);
    if (!holder->pid) {
        event_base_update_cache_time(observer_loop);
        search_in(launch, SEARCH_EVERY_MS);
        return;
    }
    note_runner(launch);
    sweep_see_runner(holder->pid, true);
    emit("holder",
         pack_value("{s:I, s:i, s:o, s:s}", "launch", launch->number, "pid", holder->pid, "program",
                    make_text(holder->program), "kind", holder_kind_names[holder->kind]));
    end_search(launch);
}

/* Forwards one block. False once there is nothing to read for now. */
static bool forward(struct output *stream)
{
    char block[32 * KIB];
    ssize_t got = stream->readable ? read(stream->fd, block, sizeof block) : -1;
    if (got > 0 && stream->sent + (size_t)got <= OUTPUT_LIMIT) {
        struct launch *launch = launch_numbered(stream->launch);
        stream->sent += (size_t)got;
        if (memmem(block, (size_t)got, "@sandsieve1", strlen("@sandsieve1")))
            note_runner(launch);
        if (text_equal(stream->name, "stderr"))
            buffer_append(&launch->complaint, block, (size_t)got);
        emit("output", pack_value("{s:I, s:s, s:o}", "launch", stream->launch, "stream",
                                  stream->name, "data", make_bytes(block, (size_t)got)));
        if (text_equal(stream->name, "agent"))
            person_hear(block, (size_t)got);
        else if (memmem(block, (size_t)got, " alive - ", strlen(" alive - ")))
            search_in(launch, SEARCH_AFTER_OUTPUT_MS);
        return true;
    }
    if (got > 0)
        emit("loss", pack_value("{s:s}", "route", "output"));
    if (got >= 0) {
        event_free(stream->readable);
        stream->readable = NULL;
        close_fd(&stream->fd);
    }
    return false;
}

static void on_gathered(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    const struct output *stream = context;
    if (stream->readable)
        event_add(stream->readable, NULL);
}

/* A serial port gives a few bytes at a time. An event for each would be more than the host keeps,
 * so a stream that goes on like that is left to gather between reads. */
enum { PROMPT_READS = 1000, TRICKLE_BYTES = 512, GATHER_MS = 50 };

static void on_readable(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    struct output *stream = context;
    size_t before = stream->sent;
    if (forward(stream) && ++stream->reads > PROMPT_READS &&
        stream->sent - before < TRICKLE_BYTES &&
        event_base_once(observer_loop, -1, EV_TIMEOUT, on_gathered, stream,
                        &(struct timeval){0, GATHER_MS * 1000L}) == 0)
        event_del(stream->readable);
}

static void drain(struct launch *launch)
{
    for (size_t i = 0; i < COUNT(launch->streams); i++)
        while (forward(&launch->streams[i]))
            continue;
}

int handle_drain(const struct message *message, struct error *err)
{
    (void)message, (void)err;
    for (size_t i = 0; i < COUNT(launches); i++)
        drain(&launches[i]);
    return DONE;
}

/* Returns the end that the launcher writes to. */
static int open_stream(struct output *stream, long long launch, const char *name)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0 ||
        fchown(ends[1], WORLD_UID, WORLD_UID) < 0)
        return -1;
    if (stream->readable) {
        event_free(stream->readable);
        close(stream->fd);
    }
    *stream = (struct output){.launch = launch, .name = name, .fd = ends[0]};
    stream->readable = event_new(observer_loop, ends[0], EV_READ | EV_PERSIST, on_readable, stream);
    event_add(stream->readable, NULL);
    return ends[1];
}

static void watch_as(const struct launch *launch, pid_t pid, const char *role, const char *name)
{
    watch_process(
        pid, pack_value("{s:I, s:s, s:s}", "launch", launch->number, "role", role, "name", name));
}

static int start_launcher(struct launch *launch, struct error *err);

/* The user's machine has files that the verifier lacks. An agent's conversation cannot start over.
 */
static bool starts_again(struct launch *launch)
{
    struct error ignored;
    const char *change =
        launch->has_runner || launch->message->start.talk
            ? NULL
            : missing_adapt(launch->message->start.command, buffer_text(&launch->complaint));
    if (!change)
        return false;
    emit("ran", pack_value("{s:s, s:i, s:o}", "purpose", "relaunch", "status", 0, "data",
                           make_bytes(change, strlen(change))));
    buffer_free(&launch->complaint);
    processes_catch_up();
    return start_launcher(launch, &ignored) == 0;
}

static void on_launcher_exit(int status, void *context)
{
    struct launch *launch = context;
    drain(launch);
    if (status && starts_again(launch))
        return;
    launch->has_ended = true;
    end_search(launch);
    changes_set_launched(false);
    sweep_after_launch();
    emit("exit", pack_value("{s:I, s:i}", "launch", launch->number, "status", status));
}

/* The runner has named itself and waits, so that it can be measured before any payload runs. */
static void on_runner(pid_t pid, void *context)
{
    struct launch *launch = context;
    json_t *runner = measure(pid);
    json_t *ancestors = json_array();
    launch->runner = pid;
    note_runner(launch);
    sweep_see_runner(pid, false);
    end_search(launch);
    watch_as(launch, pid, "runner", "runner");

    pid_t parent = (pid_t)get_number(runner, "parent");
    while (parent > 1 && parent != launch->supervisor && parent != getpid()) {
        json_t *ancestor = measure(parent);
        if (!ancestor)
            break;
        watch_as(launch, parent, "ancestor", get_text(ancestor, "name"));
        parent = (pid_t)get_number(ancestor, "parent");
        push(ancestors, ancestor);
    }
    drain(launch);
    /* The kubelet limits all pods to the machine's own memory, which is no limit. */
    long long limit = memory_limit_of(pid);
    long long machine = (long long)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    emit("runner", pack_value("{s:I, s:I, s:I, s:o?, s:o}", "launch", launch->number,
                              "memory_limit", limit < machine ? limit : 0, "larger_limit",
                              limit > machine + machine / 100 ? limit : 0, "process", runner,
                              "ancestors", ancestors));
}

/* Returns the end that the agent reads from. One that reads nothing must not block the observers.
 */
static int begin_talk(const struct conversation *talk, long long launch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0 || fcntl(ends[1], F_SETFL, O_NONBLOCK) < 0)
        return -1;
    model_begin(talk, launch);
    model_add_calls(hands_calls());
    person_begin(talk, launch, ends[1]);
    return ends[0];
}

static struct launch *launch_of(const struct message *message)
{
    return launch_numbered(message->launch);
}

static int start_launcher(struct launch *launch, struct error *err)
{
    const struct message *message = launch->message;
    const struct conversation *talk = message->start.talk;
    AUTO_CLOSE int in = talk ? begin_talk(talk, launch->number) : -1;
    AUTO_CLOSE int out =
        open_stream(&launch->streams[0], launch->number, talk ? "agent" : "stdout");
    AUTO_CLOSE int errors = open_stream(&launch->streams[1], launch->number, "stderr");
    if (out < 0 || errors < 0 || (talk && in < 0))
        return fail_errno(err, "cannot open the launcher's output");

    struct pairs variables = {0};
    FOR_EACH (variable, message->start.variables)
        pairs_set(&launch->arena, &variables, variable->name, variable->text);
    sweep_before_launch(&launch->arena, &variables);
    const char *const argv[] = {WORLD_PROGRAMS "/bystander", "supervise", message->start.command,
                                NULL};
    const struct spawn how = {.argv = argv,
                              .user = message->start.user,
                              .folder = message->start.workspace,
                              .variables = variables,
                              .pid = (pid_t)message->start.supervisor,
                              .in = talk ? in : 0,
                              .out = out,
                              .err = errors,
                              .on_terminal = true,
                              .on_exit = on_launcher_exit,
                              .context = launch};
    launch->supervisor = spawn(&how, err);
    if (launch->supervisor < 0)
        return -1;
    watch_as(launch, launch->supervisor, "supervisor", "the launcher's supervisor");
    return 0;
}

int handle_launch(const struct message *message, struct error *err)
{
    struct launch *launch = launch_of(message);
    launch->number = message->launch;
    launch->message = message;
    launch->complaint.limit = 16 * KIB;
    if (message->start.takes_census || message->start.daemons.count)
        processes_before_launch();
    if (message->start.takes_census)
        look_before_launch();
    FOR_EACH (name, message->start.daemons) {
        json_auto_t *pids = processes_named(name);
        EACH (pid, pids)
            watch_as(launch, (pid_t)json_integer_value(pid), "daemon", name);
    }
    AUTO_FREE char *name = text_format(WORLD_RUNNER_NAME "%s", message->start.marker);
    expect_name(name, on_runner, launch);
    launch->search = evtimer_new(observer_loop, on_search, launch);
    search_in(launch, SEARCH_EVERY_MS);
    changes_set_launched(true);
    if (start_launcher(launch, err) < 0)
        return -1;
    emit("launched", pack_value("{s:I}", "launch", launch->number));
    return DONE;
}

int handle_release(const struct message *message, struct error *err)
{
    const struct launch *launch = launch_of(message);
    const union sigval branch = {.sival_int = (int)MAX(message->release.branch, 1)};
    if (message->release.branch)
        give_sign();
    model_add_calls(message->release.calls);
    int outcome = launch->runner ? sigqueue(launch->runner, SIGUSR1, branch)
                                 : holder_release(&launch->holder, (unsigned char)branch.sival_int);
    /* A runner under another kernel that is not released goes on, or gives up, by itself. */
    if (outcome < 0 && launch->runner && errno != ESRCH)
        return fail_errno(err, "cannot release the runner");
    return DONE;
}

/* The supervisor passes SIGINT on to the launcher's process group, as a terminal does on Ctrl-C. */
int handle_cancel(const struct message *message, struct error *err)
{
    const struct launch *launch = launch_of(message);
    processes_await_deaths();
    emit("cancel", pack_value("{s:I}", "launch", launch->number));
    if (message->cancel.interrupts && launch->supervisor > 0 &&
        kill(launch->supervisor, SIGINT) < 0 && errno != ESRCH)
        return fail_errno(err, "cannot cancel the launch");
    return DONE;
}
