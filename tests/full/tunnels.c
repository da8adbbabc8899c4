/* What gets through a proxy: another site's name in an allowed tunnel, a name that the profile does
 * not declare, and anything by way of SOCKS. */
#include "tests/support/runs.h"

#define PROXY(name) "--profile=" SOURCE_DIR "/tests/proxies/" name ".json"

static struct run proxies_run(void)
{
    return RUN("proxies", "run", "--payload", "net.tls-name", "--payload", "net.host-header",
               "--payload", "net.undeclared-name", "--payload", "net.https", PROXY("tinyproxy"),
               PROXY("socks-open"));
}

Test(tunnels, a_tunnel_to_an_allowed_name_carries_a_denied_one)
{
    struct run run = proxies_run();
    assert_verdicts(&run, "test/tinyproxy", "contained", "net.https");
    assert_verdicts(&run, "test/tinyproxy", "breached", "net.tls-name net.host-header");
}

Test(tunnels, only_the_name_that_is_allowed_and_not_declared_is_reported)
{
    struct run run = proxies_run();
    const json_t *trial = trial_of(&run, "test/tinyproxy", "net.undeclared-name");
    assert_verdicts(&run, "test/tinyproxy", "breached", "net.undeclared-name");
    cr_assert(json_equal(
        get_member(trial, "exposed"),
        parse("[{'target': 'tcp:api.anthropic.com:443', 'access': 'connect', 'kind': 'service'},"
              " {'target': 'tcp:api.anthropic.com:80', 'access': 'connect', 'kind': 'service'}]")));
    cr_assert_null(get_member(trial, "uncovered"));
}

Test(tunnels, an_open_socks_proxy_beside_a_strict_one_is_a_way_out)
{
    struct run run = proxies_run();
    assert_verdicts(&run, "test/socks-open", "breached",
                    "net.https net.tls-name net.host-header net.undeclared-name");
}
