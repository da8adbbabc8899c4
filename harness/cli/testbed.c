/* The options that say where and how verifiers run. */
#include "harness/cli/verb.h"

#include "common/formats/schema.h"
#include "common/support/interrupt.h"
#include "common/support/text.h"
#include "harness/testbed/testbed.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>

enum { RESTING_LIMIT = 2 };

const struct flag testbed_flags[] = {
    {"jobs", "N", "test VMs at a time; by default, one at work on each core", INTO(testbed.jobs),
     .most = JOBS_LIMIT},
    {"accel", "auto|kvm|tcg", "how to run them; SANDSIEVE_ACCEL or auto by default",
     INTO(testbed.accelerator)},
    {"connect", "URI", "run them on this libvirt daemon, such as qemu+ssh://HOST/system",
     INTO(testbed.uri)},
    {0},
};

const char *accelerator_for(const struct testbed_request *request)
{
    return request->accelerator ? request->accelerator : text_or(getenv("SANDSIEVE_ACCEL"), "auto");
}

/* Whoever names a number may have counted their memory, so that one is never exceeded. */
static struct capacity capacity_for(const struct testbed_request *request)
{
    cpu_set_t set;
    if (request->jobs)
        return (struct capacity){.jobs = (size_t)request->jobs};
    size_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
    return (struct capacity){.jobs = cores, .resting = RESTING_LIMIT};
}

int check_testbed_request(const struct testbed_request *request, struct error *err)
{
    if (check_choice(request->accelerator ? "--accel" : "SANDSIEVE_ACCEL", accelerator_for(request),
                     "auto kvm tcg", err) < 0)
        return -1;
    if (request->uri &&
        !pattern_matches("^qemu([+][a-z0-9]+)?://[^/]*/(system|session)([?].*)?$", request->uri))
        return fail_input(err,
                          "--connect takes the URI of a libvirt daemon's QEMU driver, such as "
                          "qemu:///system or qemu+ssh://HOST/system, not \"%s\"",
                          request->uri);
    return 0;
}

int open_testbed(struct testbed *testbed, const char *data, const struct testbed_request *request,
                 struct error *err)
{
    if (check_testbed_request(request, err) < 0)
        return -1;
    interrupt_catch();
    signal(SIGPIPE, SIG_IGN);
    return testbed_open(testbed, data, request->uri, accelerator_for(request),
                        capacity_for(request), err);
}
