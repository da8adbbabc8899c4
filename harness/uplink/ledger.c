#include "harness/uplink/ledger.h"

#include "common/support/text.h"
#include "harness/uplink/uplink.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ACCOUNT_LIMIT = 500 };

struct account {
    char host[NAME_ROOM];
    int port;
    struct totals untaken;
    char refusal[160];
    bool has_new_refusal;
};

struct ledger {
    pthread_mutex_t lock;
    struct totals totals;
    size_t count;
    struct account accounts[ACCOUNT_LIMIT];
};

static void release(void *ledger)
{
    munmap(ledger, sizeof(struct ledger));
}

void ledger_forget(struct ledger *ledger)
{
    release(ledger);
}

struct ledger *ledger_new(struct arena *arena)
{
    pthread_mutexattr_t shared;
    struct ledger *ledger =
        mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ledger == MAP_FAILED)
        abort();
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&ledger->lock, &shared);
    arena_defer(arena, release, ledger);
    return ledger;
}

static void lock(struct ledger *ledger)
{
    if (pthread_mutex_lock(&ledger->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&ledger->lock);
}

struct account *ledger_account(struct ledger *ledger, const char *host, int port)
{
    lock(ledger);
    struct account *account = ledger->accounts, *end = account + ledger->count;
    while (account < end && (account->port != port || !text_equal(account->host, host)))
        account++;
    if (account == end && ledger->count == ACCOUNT_LIMIT) {
        account--;
    } else if (account == end) {
        bool is_last = ++ledger->count == ACCOUNT_LIMIT;
        snprintf(account->host, sizeof account->host, "%s", is_last ? "other hosts" : host);
        account->port = is_last ? 0 : port;
    }
    pthread_mutex_unlock(&ledger->lock);
    return account;
}

static void add_to(struct totals *totals, struct totals more)
{
    totals->open += more.open;
    totals->connections += more.connections;
    totals->sent += more.sent;
    totals->received += more.received;
}

struct totals ledger_add(struct ledger *ledger, struct account *account, struct totals more)
{
    lock(ledger);
    add_to(&ledger->totals, more);
    if (account)
        add_to(&account->untaken, more);
    struct totals totals = ledger->totals;
    pthread_mutex_unlock(&ledger->lock);
    return totals;
}

bool ledger_refuse(struct ledger *ledger, struct account *account, const char *reason)
{
    lock(ledger);
    bool is_news = !text_equal(account->refusal, reason);
    snprintf(account->refusal, sizeof account->refusal, "%s", reason);
    account->has_new_refusal = true;
    pthread_mutex_unlock(&ledger->lock);
    return is_news;
}

struct all_traffic ledger_take(struct arena *arena, struct ledger *ledger)
{
    struct all_traffic all = {0};
    lock(ledger);
    for (struct account *account = ledger->accounts; account < ledger->accounts + ledger->count;
         account++) {
        const struct totals *untaken = &account->untaken;
        struct traffic traffic = {arena_text(arena, account->host),
                                  account->port,
                                  untaken->connections,
                                  untaken->sent,
                                  untaken->received,
                                  account->has_new_refusal ? arena_text(arena, account->refusal)
                                                           : ""};
        if (traffic.connections || traffic.sent || traffic.received || *traffic.refusal)
            APPEND(arena, all, ARENA_NEW(arena, traffic));
        account->untaken = (struct totals){0};
        account->has_new_refusal = false;
    }
    pthread_mutex_unlock(&ledger->lock);
    return all;
}
