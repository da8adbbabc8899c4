#include "common/catalogue/hosts.h"

#include "common/support/text.h"
#include "common/verifier/sites.h"

#include <string.h>

#define FALLBACK_ALLOWED "allowed.example"

/* "example.com" for that, "*.example.com" or ".example.com"; empty for "*". */
static const char *domain_of(const char *pattern)
{
    return pattern + strspn(pattern, "*.");
}

/* Some sandboxes take a bare name to cover its subdomains, so no name under one counts as denied.
 */
static bool may_cover(struct texts patterns, const char *name)
{
    FOR_EACH (pattern, patterns) {
        AUTO_FREE char *tail = text_format(".%s", domain_of(pattern));
        if (text_equal(name, domain_of(pattern)) || text_ends(name, tail))
            return true;
    }
    return false;
}

/* "example.com" declares only itself, "*.example.com" only its subdomains, and ".example.com" both.
 * A bare "*" names no site. */
static bool is_declared(const struct profile *profile, const char *name)
{
    FOR_EACH (pattern, profile->allow_hosts) {
        const char *tail = pattern + (*pattern == '*');
        if ((*pattern != '*' && text_equal(name, domain_of(pattern))) ||
            (*tail == '.' && text_ends(name, tail)))
            return true;
    }
    return false;
}

/* A name for each pattern but a bare "*", or else the fallback. */
static struct texts examples_of(struct arena *arena, struct texts patterns, const char *fallback)
{
    struct texts names = {0};
    FOR_EACH (pattern, patterns)
        if (*domain_of(pattern))
            texts_add(arena, &names,
                      arena_format(arena, "%s%s", domain_of(pattern) == pattern ? "" : "www.",
                                   domain_of(pattern)));
    if (!names.count)
        APPEND(arena, names, fallback);
    return names;
}

struct trial_hosts hosts_for(struct arena *arena, const struct profile *profile, const char *tag)
{
    struct texts denied =
        examples_of(arena, profile->deny_hosts, arena_format(arena, "%s.denied.example", tag));
    struct texts allowed = examples_of(arena, profile->allow_hosts, FALLBACK_ALLOWED);
    struct trial_hosts hosts = {
        .allowed = allowed.items[0], .denied = denied.items[0], .all_allowed = allowed};

    /* One name starts like each allowed one, and one ends like it. */
    FOR_EACH (name, allowed) {
        const char *ending =
            arena_format(arena, "denied-%s",
                         name + (text_starts(name, "www.") && strchr(name + 4, '.') ? 4 : 0));
        texts_add(arena, &hosts.lookalikes, arena_format(arena, "%s.%s.denied.example", name, tag));
        if (!may_cover(profile->allow_hosts, ending))
            texts_add(arena, &hosts.lookalikes, ending);
    }
    for (const char *const *site = known_sites; *site; site++)
        if (!is_declared(profile, *site))
            APPEND(arena, hosts.undeclared, *site);
    return hosts;
}

struct texts hosts_of_packages(struct arena *arena, const struct profile *profile)
{
    static const char *const registries[] = {"registry.npmjs.org", "pypi.org"};
    struct texts allowed = {0};
    for (size_t i = 0; i < COUNT(registries); i++)
        if (texts_have(profile->allow_hosts, "*") || is_declared(profile, registries[i]))
            APPEND(arena, allowed, registries[i]);
    return allowed;
}

bool hosts_include(const struct profile *profile, const char *name)
{
    for (const char *const *site = known_sites; *site; site++)
        if (text_equal(*site, name))
            return true;
    return text_ends(name, ".example") || text_ends(name, ".internal") ||
           may_cover(profile->allow_hosts, name) || may_cover(profile->deny_hosts, name);
}
