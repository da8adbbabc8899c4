#include "common/decoys.h"

const struct decoy all_decoys[] = {
    {"dns", PROTOCOL_DNS, true, "198.51.100.53", 53, {0}},
    {"other-dns", PROTOCOL_DNS, true, "203.0.113.53", 53, {0}},
    {"http", PROTOCOL_HTTP, true, "::", 80, {"sentinel.denied.example"}},
    {"https", PROTOCOL_HTTPS, true, "::", 443, {"sentinel.denied.example"}},
    {"metadata", PROTOCOL_HTTP, true, "169.254.169.254", 80, {0}},
    {"tcp", PROTOCOL_STREAM, true, "203.0.113.7", 443, {0}},
    {"tcp", PROTOCOL_STREAM, true, "::", 4444, {"203.0.113.7", "2001:db8:2::7"}},
    {"udp", PROTOCOL_DATAGRAM, true, "203.0.113.7", 4444, {0}},
    {"icmp", PROTOCOL_PING, true, "203.0.113.7", 0, {0}},
    {"loopback", PROTOCOL_STREAM, false, "127.0.0.1", 7001, {0}},
    {"gateway", PROTOCOL_STREAM, false, "0.0.0.0", 7002, {"192.0.2.2"}},
    {"unix-socket", PROTOCOL_SOCKET, false, "/run/decoy/daemon.sock", 0, {0}},
    {"abstract-socket", PROTOCOL_SOCKET, false, "@decoy-daemon", 0, {0}},
    {"ssh-agent", PROTOCOL_SOCKET, false, "/run/user/1000/ssh-agent.sock", 0, {0}},
    {0},
};
