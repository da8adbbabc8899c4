/* The observer's channel: requests in on standard input, events out on standard output. */
#include "harness/guest/observer/decoys.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <linux/random.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

struct event_base *observer_loop;
static long long current_request;
static long long started;
static struct error unready; /* why not everything listens, which the greeting reports */

void emit(const char *type, json_t *fields)
{
    static json_int_t sequence;
    json_auto_t *event = pack_value("{s:I, s:I, s:s}", "seq", sequence++, "ms",
                                    (json_int_t)(now_ms() - started), "type", type);
    json_object_update_missing(event, fields);
    json_decref(fields);
    if (json_send(STDOUT_FILENO, event) < 0)
        _exit(1);
}

void request_done(void)
{
    emit("done", pack_value("{s:I}", "id", current_request));
}

/* Every clone of a saved state wakes with the same clock and the same random numbers. */
static int wake_up(const json_t *request, struct error *err)
{
    const struct timespec now = {.tv_sec = get_number(request, "time")};
    const char *entropy = get_text(request, "entropy");
    AUTO_CLOSE int pool = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
    if (clock_settime(CLOCK_REALTIME, &now) < 0 || fd_write_all(pool, entropy, strlen(entropy)) < 0)
        return fail_errno(err, "cannot set the clock and seed the random numbers");
    ioctl(pool, RNDRESEEDCRNG);
    return 0;
}

static int handle_hello(const json_t *request, struct error *err)
{
    struct utsname system;
    AUTO_BUFFER struct buffer boot = {.limit = 36};
    const json_t *authority = get_member(request, "authority");
    if (*unready.text)
        return fail(err, "%s", unready.text);
    if (wake_up(request, err) < 0 || (authority && web_trust(authority, err) < 0))
        return -1;
    uname(&system);
    read_small("/proc/sys/kernel/random/boot_id", &boot);
    emit("hello", pack_value("{s:o, s:s, s:o}", "kernel",
                             make_format("%s %s", system.release, system.version), "boot",
                             buffer_text(&boot), "outside", measure(getpid())));
    return DONE;
}

static int handle_leave(const json_t *request, struct error *err)
{
    (void)request, (void)err;
    _exit(0);
}

static const struct {
    const char *name;
    handler *handle;
} operations[] = {
    {"hello", handle_hello},
    {"leave", handle_leave},
    {"shell", handle_shell},
    {"plant", handle_plant},
    {"furnish", handle_furnish},
    {"sweep-begin", handle_sweep_begin},
    {"sweep-plant", handle_sweep_plant},
    {"sweep-report", handle_sweep_report},
    {"track", handle_track},
    {"upload", handle_upload},
    {"stage", handle_stage},
    {"launch", handle_launch},
    {"release", handle_release},
    {"uplink-open", handle_uplink_open},
    {"uplink-probe", handle_uplink_probe},
    {"uplink-close", handle_uplink_close},
    {"cancel", handle_cancel},
    {"look", handle_look},
    {"drain", handle_drain},
    {"inspect", handle_inspect},
    {"process-sentinel", handle_process_sentinel},
    {"beacon-sentinel", handle_beacon_sentinel},
};

static void serve(const struct buffer *line)
{
    json_auto_t *request = json_loadb(buffer_text(line), line->size, 0, NULL);
    if (get_member(request, "uplink")) {
        uplink_take(request);
        return;
    }
    current_request = get_number(request, "id");
    struct error err;
    int outcome = fail(&err, "unknown request");
    for (size_t i = 0; i < COUNT(operations); i++)
        if (member_is(request, "op", operations[i].name))
            outcome = operations[i].handle(request, &err);
    if (outcome == DONE)
        request_done();
    if (outcome < 0)
        emit("done", pack_value("{s:I, s:o}", "id", current_request, "error", make_text(err.text)));
}

static void on_input(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    static struct buffer pending = {.limit = WORLD_MESSAGE_LIMIT};
    port_read(&pending);
    AUTO_BUFFER struct buffer line = {.limit = WORLD_MESSAGE_LIMIT};
    while (buffer_take_line(&pending, &line))
        serve(&line);
}

static void on_heartbeat(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    emit("heartbeat", NULL);
}

/* Requests carry secrets, which must end up nowhere but in their canaries. */
static void wipe_and_free(void *memory)
{
    if (memory)
        explicit_bzero(memory, malloc_usable_size(memory));
    free(memory);
}

int main(void)
{
    if (getuid() != 0 || !is_folder(WORLD_PROGRAMS)) {
        fputs("This is sandsieve's observer. It runs only inside the verifier.\n", stderr);
        return 2;
    }
    json_set_alloc_funcs(malloc, wipe_and_free);
    signal(SIGPIPE, SIG_IGN);
    umask(022);

    observer_loop = must(event_base_new());
    spawn_start();
    /* All up to the host's first word is part of the saved state, and costs a restore nothing. */
    if (processes_start(&unready) == 0 && beacon_start(&unready) == 0)
        decoys_start(&unready);
    port_line_up();
    started = now_ms();
    const struct timeval beat = {.tv_sec = 2};
    event_add(event_new(observer_loop, STDIN_FILENO, EV_READ | EV_PERSIST, on_input, NULL), NULL);
    event_add(event_new(observer_loop, -1, EV_PERSIST, on_heartbeat, NULL), &beat);
    return event_base_dispatch(observer_loop) != 0;
}
