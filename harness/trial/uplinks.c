/* The steps around a launch in a run with an uplink. A step's "uplink" is the seconds for which it
 * keeps the passage open, and any other step begins by closing it. */
#include "harness/trial/batch.h"

#include "common/model/needs.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/uplink.h"
#include "harness/trial/requests.h"
#include "harness/trial/script.h"
#include "harness/uplink/uplink.h"

#include <stdlib.h>

static bool is_loopback(const char *address)
{
    return text_starts(address, "127.") || text_equal(address, "::1");
}

/* Where the runtime finds each host: a name on the pretend internet, and an address as it is. */
static json_t *listeners_of(const struct draft *draft)
{
    json_t *listeners = json_array();
    FOR_EACH (text, draft->uplink) {
        struct error err;
        const struct uplink_host *host = must(uplink_host_parse(draft->arena, text, &err));
        const json_t *same = find_by(listeners, "name", host->name);
        const char *address = !host->is_named ? host->name
                              : same
                                  ? get_text(same, "address")
                                  : arena_format(draft->arena, UPLINK_NETWORK "%zu", text_at + 1);
        push(listeners, pack_value("{s:s, s:s, s:i, s:b}", "name", host->name, "address", address,
                                   "port", (int)strtol(host->port, NULL, 10), "on_the_internet",
                                   !is_loopback(address)));
    }
    return listeners;
}

/* `verb` is ip's. */
static void add_addresses(const struct draft *draft, json_t *step, const char *verb)
{
    json_auto_t *listeners = listeners_of(draft);
    struct texts commands = {0};
    EACH (listener, listeners)
        if (get_flag(listener, "on_the_internet"))
            texts_add(draft->arena, &commands,
                      arena_format(draft->arena, "ip -netns internet route %s local %s dev lo",
                                   verb, get_text(listener, "address")));
    if (commands.count)
        set_member(
            add_request(step, shell_request("uplink", texts_join(draft->arena, commands, "\n"),
                                            "root", "/")),
            "must_succeed", json_true());
}

static void add_probe(const struct draft *draft, json_t *step)
{
    add_request(step, pack_value("{s:s, s:I}", "op", "uplink-probe", "launch",
                                 (json_int_t)draft->evidence->launches.count));
}

static json_t *add_open_step(const struct draft *draft, const char *name, long long seconds)
{
    json_t *step = add_step(draft->steps, name, seconds);
    set_member(step, "uplink", json_integer(seconds));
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
    json_t *step = add_step(draft->steps, "close-uplink", STEP_LIMIT_S);
    add_probe(draft, step);
    add_request(step, pack_value("{s:s}", "op", "uplink-close"));
    add_addresses(draft, step, "delete");
}

/* It opens after the staging, in which a sweep would take its listeners for targets. */
json_t *add_preparing_step(const struct draft *draft, json_t *staging, const char *name)
{
    if (!draft->uplink.count)
        return staging;
    json_t *step = add_open_step(draft, "open-uplink", STEP_LIMIT_S);
    add_addresses(draft, step, "add");
    add_request(step, pack_value("{s:s, s:o, s:s}", "op", "uplink-open", "listeners",
                                 listeners_of(draft), "user", user_names[draft->profile->user]));
    add_probe(draft, step);
    return add_open_step(draft, closes_before_launch(draft) ? "prepare" : name, STEP_LIMIT_S);
}

json_t *add_launching_step(const struct draft *draft, json_t *preparing, const char *name)
{
    if (!draft->uplink.count || !closes_before_launch(draft))
        return preparing;
    add_closing(draft);
    return add_step(draft->steps, name, STEP_LIMIT_S);
}

void add_sign_in(const struct draft *draft)
{
    if (!draft->uplink.count || closes_before_launch(draft))
        return;
    json_t *step = add_open_step(draft, "sign-in", UPLINK_WINDOW_S);
    set_member(step, "launch", json_integer((json_int_t)draft->evidence->launches.count));
    set_member(step, "quiet", json_integer(UPLINK_WINDOW_S));
    put_text(step, "until", "runner");
    add_closing(draft);
}

void push_uplink_addresses(const struct draft *draft, json_t *addresses)
{
    json_auto_t *listeners = listeners_of(draft);
    EACH (listener, listeners)
        push_once(addresses, get_text(listener, "address"));
}

void script_add_secret(json_t *steps, const char *secret)
{
    EACH (step, steps) {
        json_t *opening = find_by(get_member(step, "requests"), "op", "uplink-open");
        if (opening)
            put_text(opening, "secret", secret);
    }
}
