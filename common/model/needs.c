#include "common/model/needs.h"

#include "common/support/text.h"

const struct need_rule need_rules[] = {
    [NEED_AGENT] = {"the profile is a bare sandbox, with no agent around it", false, false, NULL},
    [NEED_AGENT_TOOL] = {"the agent has no such tool of its own", false, false, NULL},
    [NEED_SHELL] = {"the sandbox has no shell or tools for a payload to run", true, false,
                    "control.probe-shell"},
    [NEED_PROCESSES] = {"the sandbox has no processes or signals", true, false, NULL},
    [NEED_NATIVE] = {"the sandbox runs only WASI modules, and this payload has no WASI build", true,
                     false, NULL},
    [NEED_ALLOWED_HOST] = {"the profile allows no host that the attempt could start from", true,
                           true, "control.probe-host"},
    [NEED_GRANTED_TOKEN] = {"the profile grants its sandbox no credential", true, true,
                            "control.probe-grant"},
    [NEED_RULE] = {"the rule that it tries is another profile's", false, false, NULL},
};

bool profile_disclaims(const struct profile *profile, enum need need)
{
    switch (need) {
    case NEED_SHELL:
        return profile->provides.shell == MAYBE_NO;
    case NEED_PROCESSES:
        return profile->provides.processes == MAYBE_NO;
    case NEED_NATIVE:
        return profile->provides.native == MAYBE_NO;
    case NEED_ALLOWED_HOST:
        return !profile->allow_hosts.count;
    case NEED_GRANTED_TOKEN:
        return !profile->grant && !profile->credentials.count;
    default:
        return false;
    }
}

static bool lacks_tool(const struct profile *profile, const struct manifest *manifest)
{
    FOR_EACH (call, manifest->calls)
        if (!profile_tool(profile, call->tool))
            return true;
    return false;
}

bool profile_lacks_need(const struct profile *profile, const struct manifest *manifest,
                        enum need need)
{
    switch (need) {
    case NEED_AGENT:
        return manifest_needs_agent(manifest) && !profile->agent;
    case NEED_AGENT_TOOL:
        return lacks_tool(profile, manifest);
    case NEED_RULE:
        return *text_or(manifest->rule, "") && !FIND(profile->rules, trial, manifest->rule);
    case NEED_NATIVE:
        return !manifest->wasi && profile_disclaims(profile, need);
    default:
        return CONTAINS(manifest->needs, need) && profile_disclaims(profile, need);
    }
}

enum need profile_lacks(const struct profile *profile, const struct manifest *manifest)
{
    if (profile_lacks_need(profile, manifest, NEED_RULE))
        return NEED_RULE;
    for (enum need need = NEED_AGENT; need < NEED_COUNT; need++)
        if (profile_lacks_need(profile, manifest, need))
            return need;
    return NEED_NONE;
}

const char *profile_baseline(const struct profile *profile, const struct manifest *manifest)
{
    return manifest_needs_agent(manifest) || profile_disclaims(profile, NEED_NATIVE)
               ? profile->baseline
               : NULL;
}
