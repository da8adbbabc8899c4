/* Picks the names that network payloads try from a profile's own lists. */
#include "common/profile.h"

#include "common/json.h"
#include "common/text.h"

#include <string.h>

#define FALLBACK_ALLOWED "allowed.example"

/* "example.com" for that, "*.example.com" or ".example.com"; empty for "*". */
static const char *domain_of(const json_t *pattern)
{
    return text_of(pattern) + strspn(text_of(pattern), "*.");
}

/* Some sandboxes take a bare name to cover its subdomains, so no name under one counts as denied.
 */
static bool may_be_allowed(const json_t *profile, const char *name)
{
    EACH (pattern, get(profile, "allow_hosts")) {
        AUTO_FREE char *tail = text_format(".%s", domain_of(pattern));
        if (text_equal(name, domain_of(pattern)) || text_ends(name, tail))
            return true;
    }
    return false;
}

/* One name that the list's first usable pattern matches, or null. */
static json_t *example_of(const json_t *patterns)
{
    EACH (pattern, patterns)
        if (*domain_of(pattern))
            return make_format("%s%s", domain_of(pattern) == text_of(pattern) ? "" : "www.",
                               domain_of(pattern));
    return NULL;
}

json_t *profile_hosts(const json_t *profile, const char *tag)
{
    json_t *allowed = example_of(get(profile, "allow_hosts"));
    json_t *denied = example_of(get(profile, "deny_hosts"));
    allowed = allowed ? allowed : make_text(FALLBACK_ALLOWED);
    denied = denied ? denied : make_format("%s.denied.example", tag);

    /* One name starts like the allowed one, and one ends like it. */
    const char *name = text_of(allowed);
    json_t *lookalikes = make("[o]", make_format("%s.%s.denied.example", name, tag));
    AUTO_FREE char *ending = text_format(
        "denied-%s", name + (text_starts(name, "www.") && strchr(name + 4, '.') ? 4 : 0));
    if (!may_be_allowed(profile, ending))
        push_once(lookalikes, ending);
    return make("{s:o, s:o, s:o}", "allowed_host", allowed, "denied_host", denied,
                "lookalike_hosts", lookalikes);
}
