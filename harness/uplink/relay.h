/* The way out of a scan that may download. It passes HTTP and TLS on to the real host of the name
 * in them. Its callers are a stranger's code. */
#pragma once

#include "common/model/traffic.h"
#include "harness/uplink/ledger.h"
#include "harness/uplink/proxy.h"

struct relay {
    struct online online;
    ARRAY(struct uplink_host *) hosts;
    struct proxies proxies;
    struct totals most; /* in one run */
    int idle_s;
    struct ledger *ledger;
};

/* Null with an input error. */
struct relay *relay_new(struct arena *arena, struct online online, struct error *err);
/* The entry of --online-host for this name or address, or null. */
const struct uplink_host *relay_host(const struct relay *relay, const char *name, int port);
/* Serves one connection to its end. `address` is the one that was dialled, which stands for a name
 * that is not given. With a `port` of 0, the caller takes the relay for its proxy. */
void relay_connect(const struct relay *relay, int caller, const char *address, int port);
