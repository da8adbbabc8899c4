/* The steps that open and close an uplink or the relay. */
#include "harness/trial/batch.h"

#include "common/support/text.h"
#include "harness/uplink/uplink.h"

#include <stdlib.h>

#define ANY_ADDRESS "0.0.0.0"

static bool is_loopback(const char *address)
{
    return text_starts(address, "127.") || text_equal(address, "::1");
}

/* The hosts have been read before. */
static const struct uplink_host *host_of(struct arena *arena, const char *text)
{
    struct error err;
    return must(uplink_host_parse(arena, "", text, &err));
}

static void add_listener(struct arena *arena, struct uplink_listeners *listeners,
                         struct uplink_listener listener)
{
    FOR_EACH (earlier, *listeners)
        if (earlier->port == listener.port && text_equal(earlier->address, listener.address))
            return;
    listener.on_the_internet = !is_loopback(listener.address);
    APPEND(arena, *listeners, ARENA_NEW(arena, listener));
}

/* Where the runtime finds each host: a name on the pretend internet, and an address as it is. */
struct uplink_listeners uplink_listeners(struct arena *arena, struct texts hosts)
{
    struct uplink_listeners listeners = {0};
    FOR_EACH (text, hosts) {
        const struct uplink_host *host = host_of(arena, text);
        const struct uplink_listener *same = FIND(listeners, name, host->name);
        const char *address = !host->is_named ? host->name
                              : same          ? same->address
                                     : arena_format(arena, UPLINK_NETWORK "%zu", text_at + 1);
        add_listener(arena, &listeners,
                     (struct uplink_listener){.way = WAY_UPLINK,
                                              .name = host->name,
                                              .address = address,
                                              .port = strtol(host->port, NULL, 10)});
    }
    return listeners;
}

/* Names resolve as always, so the relay takes a port at every address of the pretend internet. */
struct uplink_listeners relay_listeners(struct arena *arena, const struct online *online)
{
    struct uplink_listeners listeners = {0};
    struct uplink_listener listener = {.way = WAY_RELAY, .address = ANY_ADDRESS, .port = 80};
    add_listener(arena, &listeners, listener);
    listener.port = 443;
    add_listener(arena, &listeners, listener);
    FOR_EACH (text, online->hosts) {
        const struct uplink_host *host = host_of(arena, text);
        listener.address = !host->is_named                       ? host->name
                           : text_equal(host->name, "localhost") ? "127.0.0.1"
                                                                 : ANY_ADDRESS;
        listener.port = strtol(host->port, NULL, 10);
        add_listener(arena, &listeners, listener);
        listener.port = host->has_port ? listener.port : 80;
        add_listener(arena, &listeners, listener);
    }
    return listeners;
}

/* `verb` is ip's. */
static void add_addresses(struct writing *writing, const struct opening *opening, const char *verb)
{
    struct texts commands = {0};
    FOR_EACH (listener, opening->listeners)
        if (listener->on_the_internet && !text_equal(listener->address, ANY_ADDRESS))
            texts_add(writing->arena, &commands,
                      arena_format(writing->arena, "ip -netns internet route %s local %s dev lo",
                                   verb, listener->address));
    if (commands.count)
        add_shell(writing, "uplink", texts_join(writing->arena, commands, "\n"))
            ->shell.must_succeed = true;
}

void add_probe(struct writing *writing, long long launch)
{
    add_message(writing, (struct message){.op = OP_UPLINK_PROBE, .launch = launch});
}

void add_opening(struct writing *writing, const struct opening *opening)
{
    add_step(writing, "open-uplink", STEP_LIMIT_S)->uplink_s = STEP_LIMIT_S;
    add_addresses(writing, opening, "add");
    add_message(writing, (struct message){.op = OP_UPLINK_OPEN,
                                          .uplink = {.listeners = opening->listeners,
                                                     .user = opening->user,
                                                     .secret = opening->secret}});
}

/* The probe comes first, so that only the host's end can have stopped it. */
void add_closing(struct writing *writing, const struct opening *opening, long long launch)
{
    add_step(writing, "close-uplink", STEP_LIMIT_S);
    if (launch)
        add_probe(writing, launch);
    add_message(writing, (struct message){.op = OP_UPLINK_CLOSE});
    add_addresses(writing, opening, "delete");
}
