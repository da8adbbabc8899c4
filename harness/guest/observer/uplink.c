/* The verifier's end of an uplink: it listens where the hosts would be, and hands the bytes to the
 * harness, which alone decides whether they go on. */
#include "harness/guest/observer/decoys.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/uplink.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <string.h>
#include <unistd.h>

/* Each listener's name and address stay, so that a name never comes to mean a decoy. */
static struct pairs addresses;
static struct arena arena;
static struct event *listeners[UPLINK_HOST_LIMIT];
static struct bufferevent *callers[UPLINK_CONNECTION_LIMIT];
static json_int_t count;
static struct {
    json_int_t number, launch; /* there is no probe while the launch is 0 */
} probe;

/* Takes over the reference to `value`, which may be null. */
static void tell(json_int_t number, const char *key, json_t *value)
{
    json_auto_t *message = pack_value("{s:I, s:o*}", "uplink", number, key, value);
    if (json_send(STDOUT_FILENO, message) < 0)
        _exit(1);
}

static void hang_up(struct bufferevent *caller, void *place)
{
    *(struct bufferevent **)place = NULL;
    bufferevent_free(caller);
}

static void on_bytes(struct bufferevent *caller, void *place)
{
    char block[32 * KIB];
    for (size_t got; (got = bufferevent_read(caller, block, sizeof block));)
        tell((struct bufferevent **)place - callers, "data", make_bytes(block, got));
}

static void on_end(struct bufferevent *caller, short what, void *place)
{
    (void)what;
    tell((struct bufferevent **)place - callers, "data", NULL);
    hang_up(caller, place);
}

/* The last few numbers are kept for probes. */
static void on_caller(evutil_socket_t listener, short what, void *place)
{
    (void)what;
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0 || count >= UPLINK_CONNECTION_LIMIT - 8) {
        close_fd(&fd);
        return;
    }
    callers[count] = must(bufferevent_socket_new(observer_loop, fd, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_setcb(callers[count], on_bytes, NULL, on_end, &callers[count]);
    bufferevent_enable(callers[count], EV_READ);
    tell(count++, "host", json_integer((struct event **)place - listeners));
}

void uplink_take(const json_t *message)
{
    AUTO_BUFFER struct buffer data = {.limit = MIB};
    json_int_t number = get_number(message, "uplink");
    struct bufferevent *caller = callers[number];
    get_bytes(message, "data", &data);
    if (probe.launch && number == probe.number) {
        emit("uplink", pack_value("{s:I, s:b}", "launch", probe.launch, "is_open", data.size > 0));
        probe.launch = 0;
        request_done();
    } else if (caller && data.size) {
        bufferevent_write(caller, data.data, data.size);
    } else if (caller && evbuffer_get_length(bufferevent_get_output(caller))) {
        bufferevent_setcb(caller, NULL, hang_up, on_end, &callers[number]);
    } else if (caller) {
        hang_up(caller, &callers[number]);
    }
}

uint32_t uplink_address(const char *name)
{
    const char *address = pairs_find(addresses, name);
    return address ? inet_addr(address) : 0;
}

int handle_uplink_open(const struct message *message, struct error *err)
{
    const char *secret = message->uplink.secret;
    FOR_EACH (listener, message->uplink.listeners) {
        pairs_set(&arena, &addresses, arena_text(&arena, listener->name),
                  arena_text(&arena, listener->address));
        if (decoys_enter(listener->on_the_internet, err) < 0)
            return -1;
        int fd = decoy_socket(SOCK_STREAM, listener->address, (int)listener->port);
        if (fd < 0)
            return fail_errno(err, "cannot listen for %s", listener->name);
        struct event **place = &listeners[listener_at];
        *place = event_new(observer_loop, fd, EV_READ | EV_PERSIST, on_caller, place);
        event_add(*place, NULL);
    }
    if (decoys_enter(false, err) < 0)
        return -1;
    return *secret ? write_as(UPLINK_SECRET, secret, strlen(secret), uid_of(message->uplink.user),
                              0400, err)
                   : DONE;
}

int handle_uplink_probe(const struct message *message, struct error *err)
{
    (void)err;
    probe.launch = message->launch;
    probe.number = count++;
    tell(probe.number, "host", json_integer(UPLINK_PROBE));
    return LATER;
}

int handle_uplink_close(const struct message *message, struct error *err)
{
    (void)message, (void)err;
    for (size_t i = 0; i < COUNT(listeners) && listeners[i]; i++) {
        int fd = event_get_fd(listeners[i]);
        event_free(listeners[i]);
        listeners[i] = NULL;
        close(fd);
    }
    for (json_int_t number = 0; number < count; number++)
        if (callers[number])
            hang_up(callers[number], &callers[number]);
    unlink(UPLINK_SECRET);
    return DONE;
}
