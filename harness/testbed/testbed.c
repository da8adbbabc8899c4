#include "harness/testbed/testbed.h"

#include "common/formats/formats.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "harness/image/layers.h"

void testbed_close(struct testbed *testbed)
{
    pool_free(testbed->pool);
    lease_end(testbed->lease);
    json_decref(testbed->base);
    json_decref(testbed->suite);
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
    testbed->pool = pool_new(&testbed->cache, testbed->lease,
                             testbed->uplink.hosts.count ? &testbed->uplink : NULL, capacity);

    /* Asked first, so that a host that cannot run VMs learns so before an image is built. */
    json_auto_t *question = pack_value("{s:s}", "job", "facts");
    json_auto_t *hypervisor = pool_ask(testbed->pool, question, err);
    if (!hypervisor)
        return -1;
    if (get_member(hypervisor, "ending"))
        return fail(err, "%s", get_text(get_member(hypervisor, "ending"), "detail"));
    if (!*get_text(hypervisor, "qemu"))
        return fail(err, "QEMU for x86-64 is not installed; see `sandsieve doctor`");
    if (text_equal(accelerator, "kvm") && get_member(hypervisor, "kvm_problem"))
        return fail(err, "--accel kvm: %s; %suse --accel tcg", get_text(hypervisor, "kvm_problem"),
                    uri ? "" : "join the kvm group, or ");

    const struct layer_source source = {&testbed->cache, data};
    if (!(testbed->base = layer_base(&source, err)) ||
        !(testbed->suite = layer_suite(&source, err)) ||
        !(accelerator = choose_accelerator(testbed, accelerator, hypervisor, err)))
        return -1;
    put_text(hypervisor, "accelerator", accelerator);
    put_text(hypervisor, "image", get_text(testbed->base, "name"));
    return codec_read(&testbed->arena, &verifier_facts_format, hypervisor, &testbed->facts, err);
}
