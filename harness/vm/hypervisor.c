/* What every way of reaching libvirt shares. */
#include "harness/vm/internal.h"

#include "common/support/text.h"

#include <libvirt/virterror.h>
#include <pthread.h>

const char *const accelerator_names[] = {"tcg", "kvm", NULL};

int fail_libvirt(struct error *err, const char *doing)
{
    AUTO_FREE char *cause = text_excerpt(virGetLastErrorMessage(), 1500);
    return fail(err, "cannot %s: %s", doing, cause);
}

static void stay_silent(void *context, virErrorPtr error)
{
    (void)context, (void)error;
}

static void *run_events(void *unused)
{
    while (virEventRunDefaultImpl() == 0)
        continue;
    return unused;
}

virConnectPtr libvirt_connect(const char *uri)
{
    pthread_t thread;
    virSetErrorFunc(NULL, stay_silent);
    if (virInitialize() < 0 || virEventRegisterDefaultImpl() < 0 ||
        pthread_create(&thread, NULL, run_events, NULL) != 0)
        return NULL;
    return virConnectOpen(uri);
}

const char *version_text(struct arena *arena, unsigned long version)
{
    return arena_format(arena, "%lu.%lu.%lu", version / 1000000, version / 1000 % 1000,
                        version % 1000);
}

struct hypervisor_facts *hypervisor_describe(struct arena *arena,
                                             const struct hypervisor *hypervisor)
{
    unsigned long version = 0;
    virConnectGetLibVersion(hypervisor->connection, &version);
    struct hypervisor_facts facts = {.libvirt = version_text(arena, version)};
    hypervisor->backend->describe(arena, hypervisor, &facts);
    return ARENA_NEW(arena, facts);
}
