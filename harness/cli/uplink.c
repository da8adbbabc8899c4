/* The options of an uplink, and what it cannot be combined with. */
#include "harness/cli/verb.h"

#include "common/support/text.h"
#include "harness/uplink/uplink.h"

const struct flag uplink_flags[] = {
    {"uplink", "HOST[:PORT]", "let the sandbox's runtime reach this host before payloads run",
     INTO(uplink.hosts)},
    {"uplink-secret", "FILE", "a secret to sign in there with; it is kept out of the record",
     INTO(uplink.secret)},
    {0},
};

int take_uplink(struct arena *arena, const struct uplink_request *request, const char *uri,
                const struct selection *selection, struct uplink *uplink, struct texts *hosts,
                struct error *err)
{
    if (!request->hosts.count)
        return request->secret ? fail_input(err, "--uplink-secret needs --uplink") : 0;
    if (request->secret && text_starts(text_or(uri, ""), "qemu+tcp:"))
        return fail_input(err, "--uplink-secret would cross the network in the clear; connect with "
                               "qemu+ssh or qemu+tls");
    FOR_EACH (payload, selection->payloads)
        if (!payload->shipped)
            return fail_input(err,
                              "--uplink cannot be combined with a payload from outside the suite, "
                              "such as %s",
                              payload->id);
    if ((request->secret && uplink_read_secret(arena, uplink, request->secret, err) < 0) ||
        uplink_open(arena, uplink, request->hosts, selection->profiles, err) < 0)
        return -1;
    FOR_EACH (host, uplink->hosts)
        APPEND(arena, *hosts, uplink_host_text(arena, host));
    return 0;
}
