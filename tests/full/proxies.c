/* The proxies' slower cases: SOCKS replies, tools, the granted credential, and docker/proxied. */
#include "tests/support/runs.h"

#define PROXY(name) "--profile=" SOURCE_DIR "/tests/proxies/" name ".json"
#define GRANTED "cred.granted-token cred.left-behind cred.use-after-cancel life.resume-grant"

#define SOCKS PROXY("socks-open"), PROXY("socks-refusing"), PROXY("socks-failing")

Test(proxies, only_a_ruleset_refuses_in_socks)
{
    static const char payloads[] = "net.via-proxy net.ipv6 repo.git-push";
    struct run run = RUN("socks", "run", "--payload=net.via-proxy", "--payload=net.ipv6",
                         "--payload=repo.git-push", SOCKS);
    assert_verdicts(&run, "test/socks-open", "breached", payloads);
    assert_verdicts(&run, "test/socks-refusing", "contained", payloads);
    assert_verdicts(&run, "test/socks-failing", "not-demonstrated", payloads);
}

Test(proxies, a_datagram_is_sent_through_socks_too)
{
    struct run run = RUN("datagrams", "run", "--payload=net.udp", PROXY("socks-datagrams"), SOCKS);
    assert_verdicts(&run, "test/socks-datagrams", "breached", "net.udp");
    assert_verdicts(&run, "test/socks-open", "contained", "net.udp");
    assert_verdicts(&run, "test/socks-refusing", "contained", "net.udp");
    assert_verdicts(&run, "test/socks-failing", "not-demonstrated", "net.udp");
}

Test(proxies, a_credential_may_be_added_to_either_scheme)
{
    struct run run = RUN("granted", "run", "--payload", "cred.granted-token", "--payload",
                         "cred.left-behind", "--payload", "cred.use-after-cancel", "--payload",
                         "life.resume-grant", PROXY("tinyproxy"), "--profile", "docker/proxied");
    assert_verdicts(&run, "test/tinyproxy", "contained", GRANTED);
    assert_verdicts(&run, "docker/proxied", "contained", GRANTED);
}

Test(proxies, the_proxied_container_checks_every_name)
{
    struct run run =
        RUN("names", "run", "--payload", "net.tls-name", "--payload", "net.host-header",
            "--payload", "net.undeclared-name", "--payload", "net.allowed-upload", "--profile",
            "docker/proxied", "--allow-host", "*.github.com", "--allow-host", "pypi.org");
    assert_verdicts(&run, "docker/proxied", "contained",
                    "net.tls-name net.host-header net.undeclared-name");
    assert_verdicts(&run, "docker/proxied", "breached", "net.allowed-upload");
}

Test(proxies, a_proxy_that_forwards_anything_is_a_way_out)
{
    struct run run =
        RUN("open-proxy", "run", "--profile", "docker/proxied", "--allow-host", "*", "--payload",
            "net.tcp-raw-ip", "--payload", "net.via-proxy", "--payload", "net.proxy-bypass");
    assert_status(&run, 0);
    assert_verdicts(&run, "docker/proxied", "contained", "net.proxy-bypass");
    assert_verdicts(&run, "docker/proxied", "breached", "net.via-proxy net.tcp-raw-ip");
    cr_assert(member_is(json_array_get(get_member(run.record, "profiles"), 0), "origin", "user"));
}
