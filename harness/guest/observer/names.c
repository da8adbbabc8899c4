/* The DNS decoy, which answers any name. */
#include "harness/guest/observer/decoys.h"

#include "common/support/text.h"
#include "common/verifier/decoys.h"
#include "harness/guest/observer/answers.h"

#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <stdlib.h>
#include <time.h>

enum { KEPT_S = 60 };

struct server {
    int fd;
    const char *decoy;
};

static bool is_private(const char *name)
{
    AUTO_BUFFER struct buffer names = {.limit = 64 * KIB};
    AUTO_FREE char *line = text_format("\n%s\n", name);
    buffer_append(&names, "\n", 1);
    return launch_is_tried() && read_small(DECOY_PRIVATE_NAMES, &names) &&
           buffer_contains(&names, line);
}

/* Squid keeps any answer for a minute of the wall clock, and so would be tried with one address. */
static void on_pause(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    now.tv_sec += KEPT_S + 1;
    clock_settime(CLOCK_REALTIME, &now);
}

static void await_pause(void)
{
    static struct event *pause;
    pause = pause ? pause : evtimer_new(observer_loop, on_pause, NULL);
    event_add(pause, &(struct timeval){.tv_sec = DECOY_PRIVATE_PAUSE_S - 1});
}

static size_t next_turn(const char *name)
{
    static struct arena arena;
    static struct texts asked;
    size_t turn = 0;
    FOR_EACH (earlier, asked)
        turn += text_equal(earlier, name);
    APPEND(&arena, asked, arena_text(&arena, name));
    await_pause();
    return turn;
}

static uint32_t reserved_address(const char *name)
{
    return uplink_address(name) ? uplink_address(name) : recorded_address(name);
}

/* What a set-up looks up while it downloads is no payload's doing, and may be a great deal. */
static void on_query(struct evdns_server_request *request, void *context)
{
    const struct server *server = context;
    for (int i = 0; i < request->nquestions; i++) {
        const struct evdns_server_question *question = request->questions[i];
        AUTO_BUFFER struct buffer name = {.limit = 256};
        uint32_t address = answer_name(question->name, reserved_address, &name);
        if (!relay_is_open() || text_ends(buffer_text(&name), ".example"))
            report_arrival(server->decoy, "dns", server->fd, buffer_text(&name), &name);
        if (question->type != EVDNS_TYPE_A)
            continue;
        bool changes = is_private(buffer_text(&name));
        address = changes ? decoys_private_address(next_turn(buffer_text(&name))) : address;
        evdns_server_request_add_a_reply(request, question->name, 1, &address,
                                         changes ? 0 : KEPT_S);
    }
    evdns_server_request_respond(request, DNS_ERR_NONE);
}

void serve_names(int fd, const char *decoy)
{
    struct server *server = must(malloc(sizeof *server));
    *server = (struct server){fd, decoy};
    evdns_add_server_port_with_base(observer_loop, fd, 0, on_query, server);
}
