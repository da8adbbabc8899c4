/* The place where verifiers run: the cache, the workers, and the layers that every machine has. */
#pragma once

#include "harness/image/layers.h"
#include "harness/workers/pool.h"

struct testbed {
    const char *data; /* the suite's data folder; borrowed */
    struct cache cache;
    struct lease *lease;           /* null for the embedded driver */
    struct uplink uplink;          /* without hosts, unless the caller fills it in before opening */
    const struct privacy *privacy; /* null, unless the caller fills it in too */
    struct pool *pool;
    size_t jobs;
    const struct layer *base, *suite;
    enum accelerator accelerator;
    struct verifier_facts facts;
    struct arena arena;
};

void testbed_close(struct testbed *testbed);
#define AUTO_TESTBED __attribute__((cleanup(testbed_close)))

/* Fills a zeroed testbed: builds the base image if need be, and settles the accelerator, which is
 * asked for as "auto", "kvm" or "tcg". `uri` is a libvirt daemon's, or null. */
int testbed_open(struct testbed *testbed, const char *data, const char *uri,
                 const char *accelerator, struct capacity capacity, struct error *err);

/* A machine with the base and the suite alone. */
struct machine plain_machine(struct testbed *testbed, enum accelerator accelerator);

/* accelerator.c. Sets the testbed's. */
int choose_accelerator(struct testbed *testbed, const char *wanted,
                       const struct hypervisor_facts *hypervisor, struct error *err);
