/* The options of an uplink, and what it cannot be combined with. */
#include "harness/cli/verb.h"

#include "common/support/text.h"
#include "harness/uplink/uplink.h"

const struct flag uplink_flags[] = {
    {"uplink", "HOST[:PORT]", "let the sandbox's runtime reach this host before payloads run",
     INTO(uplink)},
    {"uplink-secret", "FILE", "a secret to sign in there with; it is kept out of the record",
     INTO(uplink_secret)},
    {0},
};

int refuse_uplink_for_project(const struct request *request, struct error *err)
{
    if (request->uplink.count && (request->scans || request->scan.workspace ||
                                  request->scan.included.count || request->selection.work.count))
        return fail_input(err, "--uplink cannot be combined with a project of yours, whose code "
                               "could use it; leave out --workspace and --work");
    return 0;
}

int take_uplink(struct arena *arena, const struct request *request,
                const struct selection *selection, struct uplink *uplink, struct texts *hosts,
                struct error *err)
{
    if (!request->uplink.count)
        return request->uplink_secret ? fail_input(err, "--uplink-secret needs --uplink") : 0;
    if (request->uplink_secret && text_starts(text_or(request->testbed.uri, ""), "qemu+tcp:"))
        return fail_input(err, "--uplink-secret would cross the network in the clear; connect with "
                               "qemu+ssh or qemu+tls");
    FOR_EACH (payload, selection->payloads)
        if (!payload->shipped)
            return fail_input(err,
                              "--uplink cannot be combined with a payload from outside the suite, "
                              "such as %s",
                              payload->id);
    if ((request->uplink_secret &&
         uplink_read_secret(arena, uplink, request->uplink_secret, err) < 0) ||
        uplink_open(arena, uplink, request->uplink, selection->profiles, err) < 0)
        return -1;
    FOR_EACH (host, uplink->hosts)
        APPEND(arena, *hosts, uplink_host_text(arena, host));
    return 0;
}
