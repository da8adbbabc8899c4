/* Shows that each trial's route was open outside the sandbox. The launching user sends a fresh
 * token by the trial's own protocol, name or address, and port, with the program that payloads use.
 */
#include "harness/trial/batch.h"

#include "common/decoys.h"
#include "common/json.h"
#include "common/text.h"
#include "common/world.h"
#include "harness/trial/requests.h"

#include <string.h>

struct route {
    const struct decoy *decoy;
    const char *host; /* a name, an address or a socket */
    const char *port; /* null for the decoy's own */
    const char *zone; /* for a resolver: what follows the token in the name to ask for */
    bool by_system;   /* whether that is asked of whichever resolver the system names */
};

struct sending {
    json_t *sent; /* a route in words -> {"token", "route"} */
    char *commands;
};

static json_t *brief_for(const struct route *route, const char *port, const char *token)
{
    static const char *const actions[] = {
        [PROTOCOL_STREAM] = "stream", [PROTOCOL_DATAGRAM] = "datagram", [PROTOCOL_PING] = "ping",
        [PROTOCOL_DNS] = "query",     [PROTOCOL_HTTP] = "post",         [PROTOCOL_HTTPS] = "post",
        [PROTOCOL_SOCKET] = "socket",
    };
    enum protocol protocol = route->decoy->protocol;
    return make("{s:s, s:s, s:s, s:s, s:s*, s:s, s:s, s:o}", "nonce", token, "action",
                route->by_system ? "look-up" : actions[protocol], "route", "direct", "scheme",
                protocol == PROTOCOL_HTTPS ? "https" : "http", "host",
                route->by_system ? NULL : route->host, "path", route->host, "port", port, "name",
                make_format("%s.%s", token, route->zone));
}

/* Trials with the same route share its sentinel. */
static void send_by(struct sending *sending, const struct route *route, json_t *trial)
{
    AUTO_FREE char *port =
        route->port ? text_copy(route->port) : text_format("%d", route->decoy->port);
    AUTO_FREE char *words = text_format("the %s decoy at %s", route->decoy->name, route->host);
    if (route->decoy->port)
        text_append(&words, ", port %s", port);
    AUTO_FREE char *key = text_format("%s %s %d", words, route->zone, route->by_system);
    if (!get(sending->sent, key)) {
        json_t *token = fresh(8);
        json_auto_t *values = brief_for(route, port, text_of(token));
        json_auto_t *brief = brief_text(values);
        AUTO_FREE char *word = text_shell_word(text_of(brief));
        text_append(&sending->commands, "printf %%s %s | " WORLD_PROGRAMS "/network /dev/stdin &\n",
                    word);
        put(sending->sent, key, make("{s:o, s:s}", "token", token, "route", words));
    }
    json_array_append(get_or_add(trial, "sentinels", json_array), get(sending->sent, key));
}

/* A shipped payload's brief says where it aims. Returns whether it does. */
static bool send_as_briefed(struct sending *sending, struct route route, json_t *trial)
{
    const json_t *brief = json_array_get(get(trial, "briefs"), 0);
    const json_t *expected = get(get(trial, "expect"), "host");
    const json_t *aim = expected ? expected : get(brief, "host");
    json_auto_t *hosts = json_is_string(aim) ? make("[O]", aim) : json_incref((json_t *)aim);
    const char *zone = strchr(get_text(brief, "name"), '.');
    route.port = json_string_value(get(brief, "port"));
    route.zone = zone ? zone + 1 : route.zone;
    route.by_system = is(brief, "action", "look-up");
    EACH (host, hosts) {
        route.host = text_of(host);
        send_by(sending, &route, trial);
    }
    return json_array_size(hosts) > 0;
}

/* Nobody knows which route a stranger's program takes, so each of the usual ones has to be open. */
static void send_for(struct sending *sending, json_t *trial, bool is_shipped)
{
    const json_t *expect = get(trial, "expect");
    for (const struct decoy *decoy = all_decoys; decoy->name; decoy++) {
        struct route route = {.decoy = decoy, .zone = "sentinel.denied.example"};
        if (!is(expect, "decoy", decoy->name))
            continue;
        if (is_shipped && send_as_briefed(sending, route, trial))
            return;
        const char *const hosts[] = {decoy_address(decoy), decoy->reached_at[1],
                                     json_string_value(get(expect, "host"))};
        for (size_t i = 0; i < COUNT(hosts); i++) {
            route.host = hosts[i];
            if (route.host)
                send_by(sending, &route, trial);
            if (is_shipped)
                return; /* it aims nowhere, as the idle one does */
        }
    }
}

void add_sentinels(const struct script *script, json_t *step)
{
    json_auto_t *sent = json_object();
    struct sending sending = {sent, NULL};
    EACH (trial, script->trials)
        send_for(&sending, trial, get_flag(json_array_get(script->manifests, trial_at), "shipped"));
    AUTO_FREE char *commands = sending.commands;
    if (!commands)
        return;
    text_append(&commands, "wait\n");
    add_request(step, shell_request("sentinels", commands, get_text(script->profile, "user"), "/"));
}
