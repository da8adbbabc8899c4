/* What a saved state depends on. Its digest is the state's key in the cache. */
#pragma once

#include "harness/testbed/testbed.h"

struct state_key {
    const char *before; /* the key of the stage before, or that and its build; null for a machine */
    const char *services, *script;
    struct file_refs files;
    /* A machine's alone. */
    struct texts packages;
    struct pairs npm, conda;
    struct machine_size size;
    const struct verifier_facts *verifier;
    const char *processor;
    ARRAY(const struct layer *) layers;
};

/* What the profile itself says of the stage that runs this script. */
struct state_key state_key_for(struct arena *arena, const struct profile *profile,
                               enum script script);
/* Adds what the testbed says of a machine. */
void state_key_add_host(struct testbed *testbed, struct state_key *key);
const char *state_key_digest(struct testbed *testbed, const struct state_key *key);
