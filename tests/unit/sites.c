#include "tests/support/support.h"

#include "common/catalogue/hosts.h"
#include "common/verifier/sites.h"

#include <arpa/inet.h>

static bool is_tried(const char *pattern, const char *name)
{
    const struct profile profile = {.allow_hosts = {&pattern, 1}};
    return texts_have(hosts_for(test_arena(), &profile, "tag").undeclared, name);
}

Test(sites, a_pattern_declares_only_what_it_names)
{
    cr_assert(is_tried("*", "github.com"));
    cr_assert_not(is_tried("github.com", "github.com"));
    cr_assert(is_tried("github.com", "api.github.com"));
    cr_assert(is_tried("*.github.com", "github.com"));
    cr_assert_not(is_tried("*.github.com", "api.github.com"));
    cr_assert_not(is_tried(".github.com", "github.com"));
    cr_assert_not(is_tried(".github.com", "api.github.com"));
    cr_assert(is_tried("*.hub.com", "api.github.com"));
}

Test(sites, a_known_site_has_its_address_to_itself)
{
    for (const char *const *site = known_sites; *site; site++) {
        cr_assert_lt(ntohl(site_address(*site)) & 255, 53, "%s", *site);
        for (const char *const *other = site + 1; *other; other++)
            cr_assert_neq(site_address(*site), site_address(*other), "%s", *site);
    }
    cr_assert_geq(ntohl(site_address("allowed.example")) & 255, 64);
}
