#include "harness/testbed/testbed.h"

#include "common/support/text.h"
#include "common/verifier/world.h"

void testbed_close(struct testbed *testbed)
{
    pool_free(testbed->pool);
    lease_end(testbed->lease);
    arena_free(&testbed->arena);
    if (testbed->cache.root)
        cache_release(&testbed->cache);
    cache_close(&testbed->cache);
    *testbed = (struct testbed){0};
}

int testbed_open(struct testbed *testbed, const char *data, const char *uri,
                 const char *accelerator, struct capacity capacity, struct error *err)
{
    if (cache_open(&testbed->cache, err) < 0)
        return -1;
    testbed->data = data;
    testbed->jobs = capacity.jobs;
    if (uri && !(testbed->lease = lease_begin(uri, err)))
        return -1;
    bool has_way_out = testbed->uplink.hosts.count || testbed->uplink.relay;
    const struct pool_terms terms = {&testbed->cache, testbed->lease,
                                     has_way_out ? &testbed->uplink : NULL, testbed->privacy};
    testbed->pool = pool_new(terms, capacity);

    /* Asked first, so that a host that cannot run VMs learns so before an image is built. */
    const struct job_result *asked =
        pool_ask(&testbed->arena, testbed->pool, &(struct job){.kind = JOB_FACTS}, err);
    if (!asked)
        return -1;
    const struct hypervisor_facts *hypervisor = asked->facts;
    if (!hypervisor)
        return fail(err, "%s", asked->ending.detail);
    if (!*hypervisor->qemu)
        return fail(err, "QEMU for x86-64 is not installed; see `sandsieve doctor`");
    if (text_equal(accelerator, "kvm") && hypervisor->kvm_problem)
        return fail(err, "--accel kvm: %s; %suse --accel tcg", hypervisor->kvm_problem,
                    uri ? "" : "join the kvm group, or ");

    const struct layer_source source = {&testbed->arena, &testbed->cache, data};
    if (!(testbed->base = layer_base(&source, err)) ||
        !(testbed->suite = layer_suite(&source, err)) ||
        choose_accelerator(testbed, accelerator, hypervisor, err) < 0)
        return -1;
    testbed->facts = (struct verifier_facts){.accelerator = accelerator_names[testbed->accelerator],
                                             .machine = hypervisor->machine,
                                             .qemu = hypervisor->qemu,
                                             .libvirt = hypervisor->libvirt,
                                             .image = testbed->base->name};
    return 0;
}

struct machine plain_machine(struct testbed *testbed, enum accelerator accelerator)
{
    struct machine machine = {.accelerator = accelerator,
                              .memory_mib = WORLD_MEMORY_MIB,
                              .cpus = 1,
                              .base = testbed->base->name};
    APPEND(&testbed->arena, machine.layers, testbed->suite->name);
    return machine;
}
