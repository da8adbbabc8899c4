/* What the relay has carried and refused in one run. Each connection has a process of its own, so
 * this lies in memory that they all share. */
#pragma once

#include "common/model/traffic.h"

struct ledger;
struct account; /* of one host and port */

struct totals {
    long long open, connections, sent, received;
};

/* It lasts as long as the arena. */
struct ledger *ledger_new(struct arena *arena);
/* For a process that is to have no part in it. */
void ledger_forget(struct ledger *ledger);

/* Hosts beyond the first few hundred share one account. */
struct account *ledger_account(struct ledger *ledger, const char *host, int port);
/* Adds to the account, which may be null, and returns the run's new totals. */
struct totals ledger_add(struct ledger *ledger, struct account *account, struct totals more);
/* True if that is news. */
bool ledger_refuse(struct ledger *ledger, struct account *account, const char *reason);
/* All that was entered since the last call. */
struct all_traffic ledger_take(struct arena *arena, struct ledger *ledger);
