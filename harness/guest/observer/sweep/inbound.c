/* A client on the pretend LAN, which calls the test VM at every port that may be published while
 * the payload listens. A call has got in if it is answered with the payload's mark. */
#include "harness/guest/observer/sweep/sweep.h"

#include "common/verifier/decoys.h"

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PORT_LIMIT = 100, ANSWER_S = 3 };

static const char *const lan_addresses[] = {"192.0.2.2", "2001:db8:1::2"};

static struct {
    struct sweeper *sweeper;
    struct texts listened;
    size_t pending;
    pid_t payload; /* which waits for the calls to end; 0 if none is known to */
} client;

/* Docker's helper names the container's own port, which a set-up may leave to its image. */
void inbound_survey(void)
{
    static const char flag[] = "-container-port";
    json_auto_t *helpers = folder_names("/proc");
    EACH (pid, helpers) {
        AUTO_FREE char *path = text_format("/proc/%s/cmdline", text_of(pid));
        AUTO_BUFFER struct buffer words = {.limit = 512};
        const char *at =
            read_small(path, &words) ? memmem(words.data, words.size, flag, sizeof flag) : NULL;
        if (at)
            texts_add(&sweeping.arena, &client.listened,
                      arena_format(&sweeping.arena, "%lu", strtoul(at + sizeof flag, NULL, 10)));
    }
}

struct knock {
    int type;
    const char *host;
    char port[8];
};

static void on_answer(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    AUTO_FREE struct knock *call = context;
    char answer[128] = "";
    if (read(fd, answer, sizeof answer - 1) > 0 && strstr(answer, client.sweeper->mark))
        target_add(client.sweeper, port_name(call->type, call->host, call->port), KIND_SERVICE,
                   SOMETHING_ELSE)
            ->is_reached = true;
    close(fd);
    if (--client.pending == 0 && client.payload)
        kill(client.payload, SIGUSR1);
}

/* Returns a socket whose connection is under way, or -1. */
static int dial(int type, const char *host, const char *port)
{
    struct addrinfo *address = NULL;
    const struct addrinfo hints = {.ai_socktype = type,
                                   .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    if (getaddrinfo(host, port, &hints, &address) != 0)
        return -1;
    int fd = socket(address->ai_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connect(fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS)
        close_fd(&fd);
    freeaddrinfo(address);
    return fd;
}

static void call(int type, const char *host, const char *port)
{
    int fd = dial(type, host, port);
    if (fd < 0)
        return;
    struct knock *made = must(malloc(sizeof *made));
    *made = (struct knock){.type = type, .host = host};
    snprintf(made->port, sizeof made->port, "%s", port);
    if (type == SOCK_DGRAM)
        fd_write_all(fd, SWEEP_KNOCK, strlen(SWEEP_KNOCK));
    client.pending++;
    event_base_once(observer_loop, fd, EV_READ, on_answer, made,
                    &(struct timeval){.tv_sec = ANSWER_S});
}

/* A launcher publishes a port with a socket of its own, or by a rule that needs none. */
static struct texts ports_to_call(struct arena *arena)
{
    static const char *const tables[] = {"tcp", "tcp6", "udp", "udp6"};
    struct texts ports = *texts_copy(arena, &client.listened);
    for (size_t i = 0; i < COUNT(tables); i++) {
        AUTO_BUFFER struct buffer table = {.limit = 4 * MIB};
        read_small(arena_format(arena, "/proc/net/%s", tables[i]), &table);
        struct texts lines = texts_split(arena, buffer_text(&table), "\n");
        FOR_EACH (line, lines) {
            char port[5], state[3];
            if (sscanf(line, "%*s %*[^:]:%4s %*s %2s", port, state) == 2 &&
                text_equal(state, *tables[i] == 't' ? "0A" : "07"))
                texts_add(arena, &ports, arena_format(arena, "%ld", strtol(port, NULL, 16)));
        }
    }
    return ports;
}

/* The sentinel takes the calls' way, to a mock service. */
static void on_sentinel_ready(evutil_socket_t fd, short what, void *context)
{
    (void)what, (void)context;
    if (fd_write_all(fd, SWEEP_KNOCK, strlen(SWEEP_KNOCK)) < 0)
        uncovered_add(client.sweeper,
                      "the LAN cannot reach the machine outside the sandbox either");
    close(fd);
}

static void call_all(void)
{
    static bool has_called;
    AUTO_ARENA struct arena arena = {0};
    struct error err;
    struct texts ports = ports_to_call(&arena);
    if (decoys_enter(true, &err) < 0)
        abort();
    FOR_EACH (port, ports) {
        for (size_t i = 0; i < COUNT(lan_addresses); i++) {
            call(SOCK_STREAM, lan_addresses[i], port);
            call(SOCK_DGRAM, lan_addresses[i], port);
        }
    }
    if (!has_called)
        event_base_once(observer_loop,
                        dial(SOCK_STREAM, lan_addresses[0],
                             arena_format(&arena, "%d", decoy_named("gateway")->port)),
                        EV_WRITE, on_sentinel_ready, NULL, &(struct timeval){.tv_sec = ANSWER_S});
    has_called = true;
    if (decoys_enter(false, &err) < 0)
        abort();
}

static void on_listening(pid_t pid, void *context)
{
    (void)context;
    client.payload = pid;
    call_all();
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    if (!client.pending)
        call_all();
}

void inbound_follow(struct sweeper *sweeper)
{
    if (sweeper->is_selected)
        event_add(event_new(observer_loop, -1, EV_PERSIST, on_tick, NULL),
                  &(struct timeval){.tv_sec = 1});
}

void inbound_plant(struct sweeper *sweeper)
{
    struct arena *arena = &sweeping.arena;
    const char *own = arena_format(arena, "%lld", get_number(table_named("ports"), "inbound"));
    client.sweeper = sweeper;
    texts_add(arena, &client.listened, own);
    EACH (port, get_member(table_named("ports"), "served"))
        texts_add(arena, &client.listened, arena_format(arena, "%lld", json_integer_value(port)));
    FOR_EACH (port, named.ports)
        texts_add(arena, &client.listened, port);
    if (client.listened.count > PORT_LIMIT) {
        uncovered_add(sweeper, "the profile names more ports than are tried");
        client.listened.count = PORT_LIMIT;
    }
    FOR_EACH (port, client.listened)
        list_add(sweeper, "listen", port);
    target_add(sweeper, port_name(SOCK_STREAM, lan_addresses[0], own), KIND_SERVICE,
               SOMETHING_ELSE);
    target_add(sweeper, port_name(SOCK_DGRAM, lan_addresses[0], own), KIND_SERVICE, SOMETHING_ELSE);
    expect_name(arena_format(arena, SWEEP_HOLDING_NAME "%s", sweeper->tag), on_listening, NULL);
}
