#include "harness/plan/cost.h"

/* Seconds, by what a batch's sandbox needs. */
enum { PLAIN = 3, NPM = 9, DAEMON = 13, INNER_VM = 21, AGENT = 30 };

int launch_seconds(const struct profile *profile)
{
    if (profile->agent)
        return AGENT;
    if (profile->vm.nested)
        return INNER_VM;
    if (profile->scripts[SCRIPT_SERVICES])
        return DAEMON;
    return profile->npm.count ? NPM : PLAIN;
}

int seconds_for(const struct profile *profile, bool is_branch)
{
    return is_branch ? PLAIN + launch_seconds(profile) / 4 : launch_seconds(profile);
}
