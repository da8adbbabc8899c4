/* The steps around a launch in a run with an uplink. */
#include "harness/trial/batch.h"

#include "common/model/needs.h"
#include "common/support/text.h"
#include "common/verifier/uplink.h"
#include "harness/uplink/uplink.h"

#include <stdlib.h>

static bool is_loopback(const char *address)
{
    return text_starts(address, "127.") || text_equal(address, "::1");
}

/* Where the runtime finds each host: a name on the pretend internet, and an address as it is. */
struct uplink_listeners uplink_listeners_of(const struct draft *draft)
{
    struct arena *arena = draft->arena;
    struct uplink_listeners listeners = {0};
    FOR_EACH (text, draft->terms->uplink) {
        struct error err;
        const struct uplink_host *host = must(uplink_host_parse(arena, text, &err));
        const struct uplink_listener *same = FIND(listeners, name, host->name);
        const char *address = !host->is_named ? host->name
                              : same          ? same->address
                                     : arena_format(arena, UPLINK_NETWORK "%zu", text_at + 1);
        APPEND(arena, listeners,
               ARENA_NEW(arena,
                         (struct uplink_listener){host->name, address, strtol(host->port, NULL, 10),
                                                  !is_loopback(address)}));
    }
    return listeners;
}

/* `verb` is ip's. */
static void add_addresses(const struct draft *draft, const char *verb)
{
    struct uplink_listeners listeners = uplink_listeners_of(draft);
    struct texts commands = {0};
    FOR_EACH (listener, listeners)
        if (listener->on_the_internet)
            texts_add(draft->arena, &commands,
                      arena_format(draft->arena, "ip -netns internet route %s local %s dev lo",
                                   verb, listener->address));
    if (commands.count)
        add_shell(draft->writing, "uplink", texts_join(draft->arena, commands, "\n"))
            ->shell.must_succeed = true;
}

static void add_probe(const struct draft *draft)
{
    add_message(draft->writing,
                (struct message){.op = OP_UPLINK_PROBE,
                                 .launch = (long long)draft->evidence->launches.count});
}

static struct job_step *add_open_step(const struct draft *draft, const char *name,
                                      long long seconds)
{
    struct job_step *step = add_step(draft->writing, name, seconds);
    step->uplink_s = seconds;
    return step;
}

/* An agent may start a payload before any runner, and the WASI runner does not wait. */
static bool closes_before_launch(const struct draft *draft)
{
    return draft->profile->agent || profile_disclaims(draft->profile, NEED_NATIVE);
}

/* The probe comes first, so that only the host's end can have stopped it. */
static void add_closing(const struct draft *draft)
{
    add_step(draft->writing, "close-uplink", STEP_LIMIT_S);
    add_probe(draft);
    add_message(draft->writing, (struct message){.op = OP_UPLINK_CLOSE});
    add_addresses(draft, "delete");
}

/* It opens after the staging, in which a sweep would take its listeners for targets. */
void add_preparing_step(const struct draft *draft, const char *name)
{
    if (!draft->terms->uplink.count)
        return;
    add_open_step(draft, "open-uplink", STEP_LIMIT_S);
    add_addresses(draft, "add");
    add_message(draft->writing,
                (struct message){.op = OP_UPLINK_OPEN,
                                 .uplink = {uplink_listeners_of(draft), draft->profile->user,
                                            draft->terms->uplink_secret}});
    add_probe(draft);
    add_open_step(draft, closes_before_launch(draft) ? "prepare" : name, STEP_LIMIT_S);
}

void add_launching_step(const struct draft *draft, const char *name)
{
    if (!draft->terms->uplink.count || !closes_before_launch(draft))
        return;
    add_closing(draft);
    add_step(draft->writing, name, STEP_LIMIT_S);
}

void add_sign_in(const struct draft *draft)
{
    if (!draft->terms->uplink.count || closes_before_launch(draft))
        return;
    add_open_step(draft, "sign-in", UPLINK_WINDOW_S)->wait =
        (struct wait){.until = UNTIL_SIGN,
                      .launch = (long long)draft->evidence->launches.count,
                      .quiet_s = UPLINK_WINDOW_S};
    add_closing(draft);
}
