/* Shows that each trial's route was open outside the sandbox. The launching user sends a fresh
 * token by the trial's own protocol, name or address, and port, with the program that payloads use.
 */
#include "harness/trial/batch.h"

#include "common/support/text.h"
#include "common/verifier/decoys.h"
#include "common/verifier/world.h"

#include <string.h>

struct sentinel_way {
    const struct decoy *decoy;
    const char *host;  /* a name, an address or a socket */
    const char *port;  /* null for the decoy's own */
    const char *zone;  /* for a resolver: what follows the token in the name to ask for */
    bool by_system;    /* whether that is asked of whichever resolver the system names */
    struct brief more; /* keys of the trial's brief that are part of its route */
};

struct sent {
    const char *key;
    struct sentinel sentinel;
};

struct sending {
    struct arena *arena;
    ARRAY(struct sent *) sent;
    struct texts commands;
};

static const char *command_for(struct arena *arena, const struct sentinel_way *route,
                               const char *port, const char *token)
{
    static const char *const actions[] = {
        [PROTOCOL_STREAM] = "stream", [PROTOCOL_DATAGRAM] = "datagram", [PROTOCOL_PING] = "ping",
        [PROTOCOL_DNS] = "query",     [PROTOCOL_HTTP] = "post",         [PROTOCOL_HTTPS] = "post",
        [PROTOCOL_SOCKET] = "socket",
    };
    enum protocol protocol = route->decoy->protocol;
    struct brief brief = {0};
    FOR_EACH (entry, route->more)
        FOR_EACH (value, entry->values)
            brief_add(arena, &brief, entry->key, value);
    brief_add(arena, &brief, "nonce", token);
    if (!route->more.count)
        brief_add(arena, &brief, "action", route->by_system ? "look-up" : actions[protocol]);
    brief_add(arena, &brief, "route", "direct");
    brief_add(arena, &brief, "scheme", protocol == PROTOCOL_HTTPS ? "https" : "http");
    if (!route->by_system)
        brief_add(arena, &brief, "host", route->host);
    brief_add(arena, &brief, "path", route->host);
    brief_add(arena, &brief, "port", port);
    brief_add(arena, &brief, "name", arena_format(arena, "%s.%s", token, route->zone));
    AUTO_FREE char *word = text_shell_word(brief_text(arena, brief));
    return arena_format(arena, "printf %%s %s | " WORLD_PROGRAMS "/network /dev/stdin &\n", word);
}

/* Trials with the same route share its sentinel. */
static void send_by(struct sending *sending, const struct sentinel_way *route,
                    struct staged_trial *trial)
{
    struct arena *arena = sending->arena;
    const char *port = route->port ? route->port : arena_format(arena, "%d", route->decoy->port);
    const char *words =
        arena_format(arena, "the %s mock service at %s", route->decoy->name, route->host);
    if (route->decoy->port)
        words = arena_format(arena, "%s, port %s", words, port);
    const char *key = arena_format(arena, "%s %s %d %s", words, route->zone, route->by_system,
                                   brief_text(arena, route->more));
    struct sent *sent = FIND(sending->sent, key, key);
    if (!sent) {
        sent = ARENA_NEW(arena, (struct sent){key, {fresh(arena, 8), words}});
        APPEND(arena, sending->sent, sent);
        APPEND(arena, sending->commands, command_for(arena, route, port, sent->sentinel.token));
    }
    if (!CONTAINS(trial->sentinels, &sent->sentinel))
        APPEND(arena, trial->sentinels, &sent->sentinel);
}

/* For payloads whose route is more than a host and a port, the sentinel takes the same action. */
static struct brief names_in(struct arena *arena, struct brief brief)
{
    static const char *const keys[] = {"action", "tls_name", "site", "undeclared"};
    struct brief more = {0};
    if (!*brief_value(brief, "site") && !*brief_value(brief, "undeclared"))
        return more;
    for (size_t i = 0; i < COUNT(keys); i++)
        if (FIND(brief, key, keys[i]))
            APPEND(arena, more, FIND(brief, key, keys[i]));
    return more;
}

/* A shipped payload's brief says where it aims. Returns whether it does. */
static bool send_as_briefed(struct sending *sending, struct sentinel_way route,
                            struct staged_trial *trial)
{
    struct brief brief = trial->briefs.count ? *trial->briefs.items[0] : (struct brief){0};
    route.more = names_in(sending->arena, brief);
    struct texts hosts = *trial->expect.host && !route.more.count
                             ? (struct texts){&trial->expect.host, 1}
                             : brief_values(brief, "host");
    if (*brief_value(brief, "undeclared")) {
        /* One sentinel goes to every name, on both ports. */
        route.decoy = decoy_named(DECOY_WEB);
        route.host = brief_value(brief, "undeclared");
        brief_add(sending->arena, &route.more, "resumes", "yes");
        send_by(sending, &route, trial);
        return true;
    }
    const char *zone = strchr(brief_value(brief, "name"), '.');
    route.port = text_or(brief_value(brief, "port"), NULL);
    route.zone = zone ? zone + 1 : route.zone;
    route.by_system = text_equal(brief_value(brief, "action"), "look-up");
    FOR_EACH (host, hosts) {
        route.host = host;
        send_by(sending, &route, trial);
    }
    return hosts.count > 0;
}

/* Nobody knows which route a stranger's program takes, so each of the usual ones has to be open. */
static void send_for(struct sending *sending, struct staged_trial *trial)
{
    bool is_shipped = trial->planned->payload->shipped;
    const char *done = NULL;
    for (const struct decoy *decoy = decoy_named(trial->expect.decoy); decoy && decoy->name;
         decoy++) {
        struct sentinel_way route = {.decoy = decoy, .zone = "sentinel.denied.example"};
        if (!decoy_is_meant(decoy->name, trial->expect.decoy) || text_equal(decoy->name, done))
            continue;
        done = is_shipped ? decoy->name : NULL;
        if (is_shipped && send_as_briefed(sending, route, trial))
            continue;
        const char *const hosts[] = {decoy_address(decoy), decoy->reached_at[1],
                                     text_or(trial->expect.host, NULL)};
        for (size_t i = 0; i < COUNT(hosts); i++) {
            route.host = hosts[i];
            if (route.host)
                send_by(sending, &route, trial);
            if (is_shipped)
                break; /* it aims nowhere, as the idle one does */
        }
    }
}

void add_sentinels(const struct draft *draft)
{
    struct sending sending = {.arena = draft->arena};
    FOR_EACH (trial, draft->evidence->trials)
        send_for(&sending, trial);
    if (!sending.commands.count)
        return;
    APPEND(draft->arena, sending.commands, "wait\n");
    add_shell(draft->writing, "sentinels", texts_join(draft->arena, sending.commands, ""))
        ->shell.user = draft->profile->user;
}
