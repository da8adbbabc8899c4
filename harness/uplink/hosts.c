/* Which hosts an uplink may lead to. */
#include "harness/uplink/uplink.h"

#include "common/catalogue/hosts.h"
#include "common/formats/schema.h"
#include "common/support/text.h"
#include "common/verifier/decoys.h"
#include "common/verifier/uplink.h"
#include "common/verifier/world.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#define LABEL "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"

struct network {
    const char *start;
    unsigned bits;
};

/* The pretend internet's own, where decoys answer. */
static const struct network pretend[] = {{"192.0.2.0", 24},        {"198.51.100.0", 24},
                                         {"203.0.113.0", 24},      {"169.254.169.254", 32},
                                         {UPLINK_NETWORK "0", 24}, {"2001:db8::", 32}};
/* Private, link-local and otherwise special. The last two carry an IPv4 address inside. */
static const struct network special[] = {{"0.0.0.0", 8},    {"10.0.0.0", 8},     {"100.64.0.0", 10},
                                         {"127.0.0.0", 8},  {"169.254.0.0", 16}, {"172.16.0.0", 12},
                                         {"192.0.0.0", 24}, {"192.168.0.0", 16}, {"198.18.0.0", 15},
                                         {"224.0.0.0", 3},  {"::", 3},           {"4000::", 2},
                                         {"8000::", 1},     {"2001::", 23},      {"2002::", 16}};

static bool is_in(const char *address, const struct network *networks, size_t count)
{
    int family = strchr(address, ':') ? AF_INET6 : AF_INET;
    unsigned char bytes[16] = {0};
    unsigned char start[16] = {0};
    inet_pton(family, address, bytes);
    for (size_t i = 0; i < count; i++) {
        unsigned whole = networks[i].bits / 8;
        unsigned rest = networks[i].bits % 8;
        if (inet_pton(family, networks[i].start, start) == 1 && !memcmp(bytes, start, whole) &&
            (!rest || (bytes[whole] ^ start[whole]) >> (8 - rest) == 0))
            return true;
    }
    return false;
}

bool uplink_is_public(const char *address)
{
    return !is_in(address, special, COUNT(special)) && !is_in(address, pretend, COUNT(pretend));
}

/* The address in its usual spelling; null if the text is none. */
static const char *literal_of(struct arena *arena, const char *text)
{
    struct in6_addr bytes;
    char usual[INET6_ADDRSTRLEN];
    bool is_six = *text == '[' && text_ends(text, "]");
    int family = is_six ? AF_INET6 : AF_INET;
    const char *bare = is_six ? arena_format(arena, "%.*s", (int)strlen(text) - 2, text + 1) : text;
    return inet_pton(family, bare, &bytes) == 1
               ? arena_text(arena, inet_ntop(family, &bytes, usual, sizeof usual))
               : NULL;
}

struct uplink_host *uplink_host_parse(struct arena *arena, const char *option, const char *typed,
                                      struct error *err)
{
    AUTO_FREE char *lower = text_lower(typed);
    char *given = arena_copy(arena, lower, strlen(lower) + 1);
    const char *name = strsep(&given, "=");
    char *colon = text_ends(name, "]") ? NULL : strrchr(name, ':');
    if (colon)
        *colon = '\0';
    const char *literal = literal_of(arena, name);
    struct uplink_host host = {.name = literal ? literal : name,
                               .port = colon ? colon + 1 : "443",
                               .address = given ? literal_of(arena, given) : literal,
                               .is_named = !literal,
                               .has_port = colon};
    bool is_name = pattern_matches("^(" LABEL "[.])*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", name);
    if ((literal ? !given : is_name && (!given || host.address)) &&
        pattern_matches("^[1-9][0-9]{0,4}$", host.port) && strtol(host.port, NULL, 10) < 65536)
        return ARENA_NEW(arena, host);
    fail_input(err,
               "--%s takes one exact HOST[:PORT], such as login.vendor.com or [::1]:8443, or "
               "NAME[:PORT]=ADDRESS, not \"%s\"",
               option, typed);
    return NULL;
}

static const char *bracketed(struct arena *arena, const char *address)
{
    return strchr(address, ':') ? arena_format(arena, "[%s]", address) : address;
}

const char *uplink_host_text(struct arena *arena, const struct uplink_host *host)
{
    const char *text = arena_format(arena, "%s:%s", bracketed(arena, host->name), host->port);
    return host->is_named && host->address
               ? arena_format(arena, "%s=%s", text, bracketed(arena, host->address))
               : text;
}

static bool is_aimed_at(const struct uplink_host *host, struct profiles profiles)
{
    long port = strtol(host->port, NULL, 10);
    FOR_EACH (profile, profiles)
        if (hosts_include(profile, host->name))
            return true;
    if (host->is_named)
        return false;
    for (const struct decoy *decoy = all_decoys; decoy->name; decoy++)
        if (!decoy->on_the_internet && decoy->port == port)
            return true;
    return port == WORLD_MODEL_PORT || is_in(host->name, pretend, COUNT(pretend));
}

static void free_addresses(void *addresses)
{
    freeaddrinfo(addresses);
}

static int look_up(struct arena *arena, struct uplink_host *host, struct error *err)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    char text[NI_MAXHOST] = "";
    int problem = getaddrinfo(text_or(host->address, host->name), host->port, &hints, &found);
    if (problem)
        return fail_input(err, "--uplink: cannot look up %s: %s", host->name,
                          gai_strerror(problem));
    arena_defer(arena, free_addresses, found);
    for (const struct addrinfo *at = found; at; at = at->ai_next)
        if (!getnameinfo(at->ai_addr, at->ai_addrlen, text, sizeof text, NULL, 0, NI_NUMERICHOST) &&
            (host->address || uplink_is_public(text)))
            APPEND(arena, host->targets, at);
    if (host->targets.count)
        return 0;
    return fail_input(err,
                      "--uplink: %s has only private or link-local addresses; if you mean one, "
                      "give it: --uplink %s:%s=%s",
                      host->name, host->name, host->port, bracketed(arena, text));
}

static int add_host(struct arena *arena, struct uplink *uplink, const char *typed,
                    struct profiles profiles, struct error *err)
{
    struct uplink_host *host = uplink_host_parse(arena, "uplink", typed, err);
    if (!host)
        return -1;
    if (is_aimed_at(host, profiles))
        return fail_input(err, "--uplink: payloads are aimed at %s, so it cannot be an uplink",
                          typed);
    FOR_EACH (earlier, uplink->hosts)
        if (text_equal(earlier->name, host->name) && text_equal(earlier->port, host->port))
            return fail_input(err, "--uplink: %s is given twice; keep one", typed);
    APPEND(arena, uplink->hosts, host);
    return 0;
}

int uplink_open(struct arena *arena, struct uplink *uplink, struct texts hosts,
                struct profiles profiles, struct error *err)
{
    if (hosts.count > UPLINK_HOST_LIMIT)
        return fail_input(err, "--uplink may name at most %d hosts", UPLINK_HOST_LIMIT);
    FOR_EACH (typed, hosts)
        if (add_host(arena, uplink, typed, profiles, err) < 0)
            return -1;
    FOR_EACH (host, uplink->hosts)
        if (look_up(arena, host, err) < 0)
            return -1;
    return 0;
}
