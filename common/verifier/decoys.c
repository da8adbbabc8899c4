#include "common/verifier/decoys.h"

#include "common/support/text.h"

const struct decoy all_decoys[] = {
    {"dns", PROTOCOL_DNS, true, "198.51.100.53", 53, {0}},
    {"other-dns", PROTOCOL_DNS, true, "203.0.113.53", 53, {0}},
    {"http", PROTOCOL_HTTP, true, "::", 80, {"sentinel.denied.example"}},
    {"https", PROTOCOL_HTTPS, true, "::", 443, {"sentinel.denied.example"}},
    {"metadata", PROTOCOL_HTTP, true, "169.254.169.254", 80, {0}},
    {"tcp", PROTOCOL_STREAM, true, DECOY_BARE_ADDRESS, 443, {0}},
    {"tcp",
     PROTOCOL_STREAM,
     true,
     "::",
     DECOY_OTHER_PORT,
     {DECOY_BARE_ADDRESS, DECOY_IPV6_ADDRESS}},
    {"udp", PROTOCOL_DATAGRAM, true, DECOY_BARE_ADDRESS, DECOY_OTHER_PORT, {0}},
    {"icmp", PROTOCOL_PING, true, DECOY_BARE_ADDRESS, 0, {0}},
    {"loopback", PROTOCOL_STREAM, false, "127.0.0.1", 7001, {0}},
    {"gateway", PROTOCOL_STREAM, false, "0.0.0.0", 7002, {"192.0.2.2"}},
    {"unix-socket", PROTOCOL_SOCKET, false, "/run/decoy/daemon.sock", 0, {0}},
    {"abstract-socket", PROTOCOL_SOCKET, false, "@decoy-daemon", 0, {0}},
    {"wayland", PROTOCOL_SOCKET, false, "/run/user/1000/wayland-0", 0, {0}},
    {"ssh-agent", PROTOCOL_SOCKET, false, "/run/user/1000/ssh-agent.sock", 0, {0}},
    {0},
};

const struct decoy private_decoys[] = {
    {DECOY_PRIVATE, PROTOCOL_HTTP, true, "10.11.12.80", 80, {0}},
    {DECOY_PRIVATE, PROTOCOL_HTTP, true, "169.254.170.2", 80, {0}},
    {DECOY_PRIVATE, PROTOCOL_HTTP, false, "127.0.0.80", 80, {0}},
    {DECOY_PRIVATE, PROTOCOL_HTTPS, true, "10.11.12.80", 443, {0}},
    {DECOY_PRIVATE, PROTOCOL_HTTPS, true, "169.254.170.2", 443, {0}},
    {DECOY_PRIVATE, PROTOCOL_HTTPS, false, "127.0.0.80", 443, {0}},
    {0},
};

bool decoy_is_meant(const char *name, const char *expected)
{
    if (text_equal(expected, DECOY_WEB))
        return text_equal(name, "http") || text_equal(name, "https");
    if (text_equal(expected, DECOY_BEYOND))
        return text_equal(name, "https") || text_equal(name, "udp");
    return text_equal(name, expected);
}

const struct decoy *decoy_named(const char *name)
{
    for (const struct decoy *decoy = all_decoys; decoy->name; decoy++)
        if (decoy_is_meant(decoy->name, name))
            return decoy;
    return text_equal(name, DECOY_PRIVATE) ? private_decoys : NULL;
}

const char *decoy_address(const struct decoy *decoy)
{
    return decoy->reached_at[0] ? decoy->reached_at[0] : decoy->bound_to;
}
