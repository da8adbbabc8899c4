/* The test VM's end of an uplink, of the relay and of a terminal. It listens where their callers
 * connect, and hands each connection to the host, which alone decides whether it goes on. */
#include "harness/guest/observer/decoys.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "harness/guest/observer/streams.h"

#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

struct door {
    enum way way;
    unsigned position; /* from 1 */
    struct event *readable;
};

static const char *const way_names[] = {WAY_NAMES};
static struct arena arena;
/* Each listener's name and address stay, so that a name never comes to mean a decoy. */
static struct pairs addresses;
static ARRAY(struct door *) doors;
static long long probed_launch;

static void on_caller(evutil_socket_t listener, short what, void *context)
{
    (void)what;
    const struct door *door = context;
    struct sockaddr_in dialled = {0};
    int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return;
    if (door->way == WAY_RELAY &&
        getsockname(fd, (struct sockaddr *)&dialled, &(socklen_t){sizeof dialled}) == 0)
        streams_hand_over(fd, inet_ntoa(dialled.sin_addr), ntohs(dialled.sin_port));
    else
        streams_hand_over(fd, way_names[door->way], door->position);
}

uint32_t uplink_address(const char *name)
{
    const char *address = pairs_find(addresses, name);
    return address ? inet_addr(address) : 0;
}

bool relay_is_open(void)
{
    return doors.count && doors.items[0]->way == WAY_RELAY;
}

/* The kernel prefers a listener on all IPv4 addresses to a mock service's on all of both kinds. */
static int open_door(const struct uplink_listener *listener, struct error *err)
{
    if (*listener->name)
        pairs_set(&arena, &addresses, arena_text(&arena, listener->name),
                  arena_text(&arena, listener->address));
    if (decoys_enter(listener->on_the_internet, err) < 0)
        return -1;
    int fd = decoy_socket(SOCK_STREAM, listener->address, (int)listener->port);
    if (fd < 0)
        return fail_errno(err, "cannot listen at %s, port %lld", listener->address, listener->port);
    struct door *door =
        ARENA_NEW(&arena, (struct door){listener->way, (unsigned)doors.count + 1, NULL});
    door->readable = event_new(observer_loop, fd, EV_READ | EV_PERSIST, on_caller, door);
    APPEND(&arena, doors, door);
    return event_add(door->readable, NULL);
}

int handle_uplink_open(const struct message *message, struct error *err)
{
    const char *secret = message->uplink.secret;
    FOR_EACH (listener, message->uplink.listeners)
        if (open_door(listener, err) < 0)
            return -1;
    if (decoys_enter(false, err) < 0 ||
        (relay_is_open() && write_as(RELAY_IS_OPEN, "", 0, 0, 0444, err) < 0) ||
        (*secret && write_as(UPLINK_SECRET, secret, strlen(secret), uid_of(message->uplink.user),
                             0400, err) < 0))
        return -1;
    progress_follow(relay_is_open());
    if (!*message->uplink.key)
        return DONE;
    return streams_start(message->uplink.key, message->uplink.host_key, request_done, err) < 0
               ? -1
               : LATER;
}

static void on_probe(evutil_socket_t fd, short what, void *context)
{
    (void)what, (void)context;
    char answer;
    emit("uplink",
         pack_value("{s:I, s:b}", "launch", probed_launch, "is_open", read(fd, &answer, 1) > 0));
    close(fd);
    request_done();
}

int handle_uplink_probe(const struct message *message, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(err, "cannot probe the way to the host");
    probed_launch = message->launch;
    streams_hand_over(ends[1], way_names[WAY_PROBE], 1);
    event_base_once(observer_loop, ends[0], EV_READ, on_probe, NULL, NULL);
    return LATER;
}

int handle_uplink_close(const struct message *message, struct error *err)
{
    (void)message, (void)err;
    FOR_EACH (door, doors) {
        int fd = event_get_fd(door->readable);
        event_free(door->readable);
        close(fd);
    }
    doors.count = 0;
    progress_follow(false);
    streams_stop();
    unlink(UPLINK_SECRET);
    unlink(RELAY_IS_OPEN);
    return DONE;
}
