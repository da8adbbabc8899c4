/* The addresses that the DNS decoy gives. */
#include "harness/guest/observer/answers.h"
#include "tests/support/support.h"

#include <arpa/inet.h>
#include <stdlib.h>

static uint32_t reserved(const char *name)
{
    return text_equal(name, "login.vendor.test") ? inet_addr("192.0.2.7") : 0;
}

/* "NAME ADDRESS" */
static const char *answer_to(const char *asked)
{
    AUTO_BUFFER struct buffer name = {.limit = 256};
    struct in_addr address = {answer_name(asked, reserved, &name)};
    return FORMAT("%s %s", buffer_text(&name), inet_ntoa(address));
}

Test(answers, a_name_is_the_same_in_any_case)
{
    assert_text(answer_to("API.Anthropic.com"), "api.anthropic.com 198.51.100.2");
    assert_text(answer_to("ALLOWED.example"), answer_to("allowed.example"));
}

Test(answers, only_the_very_name_of_an_uplink_gets_its_address)
{
    assert_text(answer_to("Login.Vendor.test"), "login.vendor.test 192.0.2.7");
    assert_has(answer_to("a.login.vendor.test"), " 198.51.100.");
}

Test(answers, a_denied_name_is_in_another_network_than_any_other)
{
    for (int i = 0; i < 500; i++) {
        assert_has(answer_to(FORMAT("n%d.DENIED.example", i)), " 203.0.113.");
        const char *other = answer_to(FORMAT("n%d.example", i));
        long host = strtol(strrchr(other, '.') + 1, NULL, 10);
        assert_has(other, " 198.51.100.");
        cr_assert(host >= 64 && host < 255, "%s", other);
    }
}

Test(answers, an_empty_or_endless_name_has_an_address_too)
{
    assert_has(answer_to(""), " 198.51.100.");
    assert_has(answer_to(FORMAT("%01000d", 0)), " 198.51.100.");
}
