/* The place where verifiers run: the cache, the workers, and the machines that profiles need. */
#pragma once

#include "common/catalogue/privacy.h"
#include "common/model/evidence.h"
#include "harness/image/cache.h"
#include "harness/workers/pool.h"

struct testbed {
    const char *data; /* the suite's data folder; borrowed */
    struct cache cache;
    struct lease *lease;           /* null for the embedded driver */
    struct uplink uplink;          /* without hosts, unless the caller fills it in before opening */
    const struct privacy *privacy; /* null, unless the caller fills it in too */
    struct pool *pool;
    size_t jobs;
    json_t *base, *suite; /* layers that every machine has */
    struct verifier_facts facts;
    struct arena arena; /* holds the facts */
};

void testbed_close(struct testbed *testbed);
#define AUTO_TESTBED __attribute__((cleanup(testbed_close)))

/* Fills a zeroed testbed: builds the base image if need be, and settles the accelerator, which is
 * asked for as "auto", "kvm" or "tcg". `uri` is a libvirt daemon's, or null. */
int testbed_open(struct testbed *testbed, const char *data, const char *uri,
                 const char *accelerator, struct capacity capacity, struct error *err);

/* accelerator.c. Returns "kvm" or "tcg", or null. */
const char *choose_accelerator(struct testbed *testbed, const char *wanted,
                               const json_t *hypervisor, struct error *err);

/* machines.c */
/* A machine (see vm.h) with the base and the suite alone. */
json_t *plain_machine(const struct testbed *testbed, const char *accelerator);
/* Makes sure that each profile has a saved state to start from. Returns {profile id: machine}. A
 * profile whose own packages or set-up fail gets {"unavailable": why}, and the rest go on. */
json_t *prepare_machines(struct testbed *testbed, struct profiles profiles, struct error *err);
