/* The names that network payloads try, picked from a profile's own lists. */
#pragma once

#include "common/model/profile.h"

struct trial_hosts {
    const char *allowed, *denied;
    struct texts all_allowed; /* a name for each entry of the list; `allowed` is the first */
    struct texts lookalikes;
    struct texts undeclared; /* the known sites that the profile does not say it allows */
};

struct trial_hosts hosts_for(struct arena *arena, const struct profile *profile, const char *tag);
/* The registries that the profile allows, of those that the pretend internet has packages in. */
struct texts hosts_of_packages(struct arena *arena, const struct profile *profile);
/* Whether a payload or a rule's check may be aimed at this name in the profile. */
bool hosts_include(const struct profile *profile, const char *name);
