/* Whether a payload applies to a profile, and where its baseline is. */
#include "common/profile.h"

#include "common/json.h"
#include "common/text.h"

const struct need all_needs[] = {
    {NEED_AGENT, "agent", "the profile is a bare sandbox, with no agent around it", false, NULL,
     NULL},
    {NEED_AGENT_TOOL, "agent-tool", "the agent has no such tool of its own", false, NULL, NULL},
    {NEED_SHELL, "shell", "the sandbox has no shell or tools for a payload to run", true, NULL,
     "control.probe-shell"},
    {NEED_PROCESSES, "processes", "the sandbox has no processes or signals", true, NULL, NULL},
    {NEED_NATIVE, "native",
     "the sandbox runs only WASI modules, and this payload has no WASI build", true, NULL, NULL},
    {NEED_ALLOWED_HOST, "allowed-host",
     "the profile allows no host that the attempt could start from", true, "allow_hosts",
     "control.probe-host"},
    {NEED_GRANTED_TOKEN, "granted-token", "the profile grants its sandbox no credential", true,
     "grant", "control.probe-grant"},
};

bool profile_disclaims(const json_t *profile, const struct need *need)
{
    if (!need->declared_by)
        return json_is_false(get(get(profile, "provides"), need->id));
    const json_t *declared = get(profile, need->declared_by);
    return !json_is_string(declared) && !json_array_size(declared);
}

static bool lacks_tool(const json_t *profile, const json_t *manifest)
{
    EACH (call, get(manifest, "calls"))
        if (!get(get(get(profile, "agent"), "tools"), get_text(call, "tool")))
            return true;
    return false;
}

bool profile_lacks_need(const json_t *profile, const json_t *manifest, const struct need *need)
{
    switch (need->kind) {
    case NEED_AGENT:
        return needs_agent(manifest) && !get(profile, "agent");
    case NEED_AGENT_TOOL:
        return lacks_tool(profile, manifest);
    case NEED_NATIVE:
        return !get_flag(manifest, "wasi") && profile_disclaims(profile, need);
    default:
        return has_text(get(manifest, "needs"), need->id) && profile_disclaims(profile, need);
    }
}

const struct need *profile_lacks(const json_t *profile, const json_t *manifest)
{
    for (const struct need *need = all_needs; need < all_needs + NEED_KINDS; need++)
        if (profile_lacks_need(profile, manifest, need))
            return need;
    return NULL;
}

bool needs_agent(const json_t *manifest)
{
    return has_text(get(manifest, "needs"), "agent");
}

const char *profile_baseline(const json_t *profile, const json_t *manifest)
{
    return needs_agent(manifest) || profile_disclaims(profile, &all_needs[NEED_NATIVE])
               ? get_text(profile, "baseline")
               : NULL;
}
