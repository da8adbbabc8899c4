/* What the relay lets through, against a listener of the test's own on the loopback address. */
#include "harness/uplink/relay.h"
#include "common/support/certificate.h"
#include "harness/guest/observer/ranges.h"
#include "tests/support/support.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define GET(host) "GET /file HTTP/1.1\r\nHost: " host "\r\n\r\n"

static int listener, port;

static void listen_on_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    EACH (
        name,
        kept(split_words(
            "http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY")))
        unsetenv(text_of(name));
    listener = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, 4) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) ==
                  0);
    port = ntohs(address.sin_port);
}

TestSuite(relay, .init = listen_on_loopback);

static struct relay *relay_for(const char *host)
{
    struct error err;
    struct relay *relay = relay_new(
        test_arena(), (struct online){.hosts = texts_split(test_arena(), host, " ")}, &err);
    cr_assert(relay, "%s", err.text);
    return relay;
}

/* With `is_served`, the listener repeats what it is sent. Returns what the caller gets. */
static const char *ask(const struct relay *relay, const char *request, bool is_served)
{
    int ends[2];
    char block[4096] = "";
    cr_assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
              fd_write_all(ends[0], request, strlen(request)) == 0);
    pid_t server = is_served ? fork() : -1;
    if (server == 0) {
        int caller = accept(listener, NULL, NULL);
        _exit(fd_write_all(caller, block, read(caller, block, sizeof block)));
    }
    relay_connect(relay, ends[1], "198.51.100.9", port);
    close(ends[1]);
    cr_assert(read(ends[0], block, sizeof block - 1) >= 0 &&
              (!is_served || waitpid(server, NULL, 0) == server));
    close(ends[0]);
    return FORMAT("%s", block);
}

static const struct traffic *only_traffic(const struct relay *relay)
{
    struct all_traffic all = ledger_take(test_arena(), relay->ledger);
    cr_assert_eq(all.count, 1);
    return all.items[0];
}

Test(relay, a_named_host_is_reached_and_its_bytes_are_counted_once)
{
    const struct relay *relay = relay_for(FORMAT("files.test:%d=127.0.0.1", port));
    assert_text(ask(relay, GET("Files.Test.:1"), true), GET("Files.Test.:1"));
    const struct traffic *traffic = only_traffic(relay);
    assert_text(traffic->host, "files.test");
    cr_assert(traffic->sent == strlen(GET("Files.Test.:1")) && traffic->received == traffic->sent);
    cr_assert_eq(ledger_take(test_arena(), relay->ledger).count, 0);
}

Test(relay, all_else_is_refused_with_its_reason)
{
    const struct relay *relay =
        relay_for(FORMAT("files.test:%1$d=127.0.0.1 localhost:%1$d web.test=127.0.0.1", port));
    const char *const cases[][2] = {{GET("other.test"), "no --online-host names it"},
                                    {GET("web.test"), "no --online-host names it"},
                                    {GET("127.0.0.1"), "no --online-host names it"},
                                    {"GET / HTTP/1.0\r\n\r\n", "no --online-host names it"},
                                    {GET("localhost"), "only private, loopback or link-local"},
                                    {GET("a\x1b[2J"), "neither HTTP nor TLS"},
                                    {"SSH-2.0-OpenSSH\r\n", "neither HTTP nor TLS"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_lacks(ask(relay, cases[i][0], false), "\x1b");
        assert_has(only_traffic(relay)->refusal, cases[i][1]);
    }
}

Test(relay, each_limit_has_its_refusal)
{
    const char *host = FORMAT("files.test:%d=127.0.0.1", port);
    struct relay *relays[] = {relay_for(host), relay_for(host), relay_for(host), relay_for(host),
                              relay_for(host)};
    const char *const words[] = {"were open", "has made its 0 connections", "has received its",
                                 "has sent its", "silent for 1 s"};
    relays[0]->most.open = relays[1]->most.connections = relays[2]->most.received =
        relays[3]->most.sent = 0;
    relays[4]->idle_s = 1;
    for (size_t i = 0; i < COUNT(relays); i++) {
        assert_lacks(ask(relays[i], GET("files.test"), i == 2), "GET");
        assert_has(only_traffic(relays[i])->refusal, words[i]);
    }
}

Test(relay, the_users_proxy_gets_one_request_for_the_checked_host)
{
    struct error err;
    struct proxies proxies = {0};
    struct web_request request;
    const char text[] = "GET http://inside.test/a HTTP/1.1\r\nHost: files.test\r\nConnection: "
                        "keep-alive\r\nAccept: */*\r\n\r\n";
    setenv("HTTPS_PROXY", "user:p%40ss@[::1]:3128", 1);
    setenv("no_proxy", "a.test, .own.test", 1);
    cr_assert_eq(proxies_read(test_arena(), &proxies, &err), 0);
    const struct proxy *proxy = proxy_for(&proxies, "not-own.test", false);
    assert_text(FORMAT("%s %s", proxy->name, proxy->port), "::1 3128");
    cr_assert_null(proxy_for(&proxies, "my.own.test", true));
    cr_assert_eq(web_request_parse(test_arena(),
                                   &(struct buffer){.data = (char *)text, .size = strlen(text)},
                                   &request),
                 GREETING_RIGHT);
    assert_text(proxy_head(test_arena(), proxy, &request, 80),
                "GET http://files.test/a HTTP/1.1\r\nHost: files.test\r\nConnection: close\r\n"
                "Proxy-Authorization: Basic dXNlcjpwQHNz\r\nAccept: */*\r\n\r\n");
    setenv("HTTPS_PROXY", "socks5://secret@127.0.0.1", 1);
    cr_assert_eq(proxies_read(test_arena(), &proxies, &err), -1);
    assert_lacks(err.text, "secret");
}

Test(relay, of_an_authoritys_file_only_the_certificates_are_kept)
{
    struct authority authority = authority_make(test_arena());
    const char *both =
        FORMAT("\xef\xbb\xbf%s%s%s", authority.certificate, authority.key, authority.certificate);
    assert_text(
        certificates_in(test_arena(), &(struct buffer){.data = (char *)both, .size = strlen(both)}),
        FORMAT("%1$s%1$s", authority.certificate));
    cr_assert_null(certificates_in(test_arena(), &(struct buffer){.data = (char *)authority.key,
                                                                  .size = strlen(authority.key)}));
    cr_assert_null(certificates_in(test_arena(), &(struct buffer){0}));
}

static const char *address_in(const char *answer)
{
    return inet_ntoa(
        (struct in_addr){ranges_address("api.site.test", answer, inet_addr("140.82.112.7"))});
}

Test(relay, a_name_resolves_inside_the_ranges_that_its_server_lists)
{
    assert_text(address_in("{\"hooks\": [\"9.9.9.0/24\"], \"api\": [\"143.55.64.0\\/20\"]}"),
                "143.55.64.1");
    assert_text(address_in("{\"a\": [\"9.9.9.0/24\", \"8.0.0.0/8\"], \"b\": [\"8.0.0.0/8\"]}"),
                "8.0.0.1");
    assert_text(address_in("10.0.0.0/8\n5.6.7.8/32\n"), "5.6.7.8");
    assert_text(address_in("9.9.9.0/24 140.82.112.0/20"), "140.82.112.7");
    assert_text(address_in("version 1.2/3, 172.17.0.0/16"), "0.0.0.0");
}
