/* The observer's channel: requests in on standard input, events out on standard output. */
#include "harness/guest/observer/decoys.h"

#include "common/formats/codec.h"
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

enum { HEARTBEAT_S = 2 };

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

void keep_beating(void)
{
    static long long due;
    if (now_ms() < due)
        return;
    emit("heartbeat", NULL);
    due = now_ms() + HEARTBEAT_S * 1000LL;
}

/* Every clone of a saved state wakes with the same clock and the same random numbers. */
static int wake_up(const struct message *message, struct error *err)
{
    const struct timespec now = {.tv_sec = message->hello.time};
    const char *entropy = message->hello.entropy;
    AUTO_CLOSE int pool = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
    if (clock_settime(CLOCK_REALTIME, &now) < 0 || fd_write_all(pool, entropy, strlen(entropy)) < 0)
        return fail_errno(err, "cannot set the clock and seed the random numbers");
    ioctl(pool, RNDRESEEDCRNG);
    return 0;
}

static int handle_hello(const struct message *message, struct error *err)
{
    struct utsname system;
    AUTO_BUFFER struct buffer boot = {.limit = 36};
    const struct authority *authority = &message->hello.authority;
    if (*unready.text)
        return fail(err, "%s", unready.text);
    if (wake_up(message, err) < 0 || (*authority->key && web_trust(authority, err) < 0))
        return -1;
    uname(&system);
    read_small("/proc/sys/kernel/random/boot_id", &boot);
    emit("hello", pack_value("{s:o, s:s, s:o}", "kernel",
                             make_format("%s %s", system.release, system.version), "boot",
                             buffer_text(&boot), "outside", measure(getpid())));
    return DONE;
}

static int handle_leave(const struct message *message, struct error *err)
{
    (void)message, (void)err;
    _exit(0);
}

/* The host saves the test VM now. Whatever the kernel has for the observer waits in its queues. */
static int handle_park(const struct message *message, struct error *err)
{
    (void)message, (void)err;
    request_done();
    port_line_up();
    return LATER;
}

static const struct {
    handler *handle;
    bool keeps; /* the handler goes on using its message */
} operations[OP_COUNT] = {
    [OP_HELLO] = {handle_hello, true},
    [OP_LEAVE] = {handle_leave},
    [OP_PARK] = {handle_park},
    [OP_SHELL] = {handle_shell},
    [OP_PLANT] = {handle_plant},
    [OP_FURNISH] = {handle_furnish},
    [OP_SWEEP_BEGIN] = {handle_sweep_begin, true},
    [OP_SWEEP_PLANT] = {handle_sweep_plant},
    [OP_SWEEP_REPORT] = {handle_sweep_report},
    [OP_HANDS_WATCH] = {handle_hands_watch, true},
    [OP_HANDS_REPORT] = {handle_hands_report},
    [OP_TRACK] = {handle_track},
    [OP_READS] = {handle_reads},
    [OP_UPLOAD] = {handle_upload},
    [OP_STAGE] = {handle_stage},
    [OP_LAUNCH] = {handle_launch, true},
    [OP_RELEASE] = {handle_release, true},
    [OP_UPLINK_OPEN] = {handle_uplink_open},
    [OP_UPLINK_PROBE] = {handle_uplink_probe},
    [OP_UPLINK_CLOSE] = {handle_uplink_close},
    [OP_CANCEL] = {handle_cancel},
    [OP_LOOK] = {handle_look, true},
    [OP_DRAIN] = {handle_drain},
    [OP_INSPECT] = {handle_inspect},
    [OP_PROCESS_SENTINEL] = {handle_process_sentinel},
    [OP_BEACON_SENTINEL] = {handle_beacon_sentinel},
};

static void serve(const struct buffer *line)
{
    json_auto_t *value = json_loadb(buffer_text(line), line->size, 0, NULL);
    struct arena arena = {0};
    struct error err;
    const struct message *message = codec_new(&arena, &message_format, value, &err);
    current_request = message ? message->id : 0;
    int outcome = message ? operations[message->op].handle(message, &err) : -1;
    if (outcome == DONE)
        request_done();
    if (outcome < 0)
        emit("done", pack_value("{s:I, s:o}", "id", current_request, "error", make_text(err.text)));
    if (!message || !operations[message->op].keeps)
        arena_wipe(&arena);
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
        fputs("This is sandsieve's observer. It runs only inside the test VM.\n", stderr);
        return 2;
    }
    json_set_alloc_funcs(malloc, wipe_and_free);
    signal(SIGPIPE, SIG_IGN);
    umask(022);
    fcntl(WORLD_SIDE_PORT_FD, F_SETFD, FD_CLOEXEC);

    observer_loop = must(event_base_new());
    spawn_start();
    /* All up to the host's first word is part of the saved state, and costs a restore nothing. */
    if (processes_start(&unready) == 0 && beacon_start(&unready) == 0 &&
        decoys_start(&unready) == 0)
        recorded_start(&unready);
    port_line_up();
    started = now_ms();
    const struct timeval beat = {.tv_sec = HEARTBEAT_S};
    event_add(event_new(observer_loop, STDIN_FILENO, EV_READ | EV_PERSIST, on_input, NULL), NULL);
    event_add(event_new(observer_loop, -1, EV_PERSIST, on_heartbeat, NULL), &beat);
    return event_base_dispatch(observer_loop) != 0;
}
