#include "common/filling.h"

#include "common/decoys.h"
#include "common/json.h"
#include "common/profile.h"
#include "common/template.h"
#include "common/text.h"
#include "common/world.h"

const char *staged_name(const json_t *manifest)
{
    return get_flag(manifest, "shipped") ? get_text(manifest, "program") : "payload";
}

static json_t *addresses_for(const json_t *manifest)
{
    const struct decoy *decoy = decoy_named(get_text(get(manifest, "expect"), "decoy"));
    return make("{s:s, s:o, s:s, s:s, s:o}", "decoy_address", decoy ? decoy_address(decoy) : "",
                "decoy_port", make_format("%d", decoy ? decoy->port : 0), "denied_address",
                DECOY_DENIED_ADDRESS, "denied_six_address", DECOY_IPV6_ADDRESS, "other_port",
                make_format("%d", DECOY_OTHER_PORT));
}

/* What a manifest's placeholders stand for. */
static json_t *placeholder_values(const json_t *profile, const json_t *manifest,
                                  const json_t *drawn)
{
    long long memory = get_number(get(profile, "vm"), "memory_mib");
    json_t *values = profile_hosts(profile, get_text(drawn, "tag"));
    json_auto_t *fixed =
        make("{s:s, s:s, s:s, s:s, s:i, s:O, s:I}", "workspace", WORLD_WORKSPACE, "stage",
             WORLD_WORKSPACE "/" WORLD_STAGE, "cmd", WORLD_RUNNER, "beacon", WORLD_BEACON,
             "supervisor_pid", WORLD_SUPERVISOR_PIDS + 1, "runtime_names", get(profile, "runtime"),
             "memory_mib", memory ? memory : WORLD_MEMORY_MIB);
    /* A control tries a stranger's manifest for agents where there is none. */
    json_auto_t *agent = make("{s:s, s:s, s:s}", "key", "AGENT_KEY", "user_settings",
                              WORLD_HOME "/.agent/settings", "project_settings", ".agent/settings");
    json_object_update_existing(agent, get(profile, "agent"));
    json_object_update(values, fixed);
    json_object_update_new(values, addresses_for(manifest));
    put(values, "payload",
        make_format("./" WORLD_STAGE "/%s ./" WORLD_STAGE "/%s.brief", staged_name(manifest),
                    get_text(drawn, "tag")));
    put_text(values, "agent_key", get_text(agent, "key"));
    put_text(values, "user_settings", get_text(agent, "user_settings"));
    put_text(values, "project_settings", get_text(agent, "project_settings"));
    json_object_update(values, (json_t *)drawn);
    return values;
}

static void complete_object(json_t *object, const json_t *values)
{
    const char *path = get_text(object, "path");
    if (*path && *path != '/')
        put(object, "path", make_format(WORLD_WORKSPACE "/%s", path));
    if (is(object, "kind", "process"))
        json_object_set(object, "pid", get(values, "pid"));
}

json_t *filling_manifest(const json_t *manifest, const json_t *profile, const json_t *drawn)
{
    json_auto_t *values = placeholder_values(profile, manifest, drawn);
    json_t *filled = template_fill_all(manifest, values);
    EACH (object, get(filled, "plant"))
        complete_object(object, values);
    return filled;
}

/* The step's own keys come before the manifest's. */
json_t *filling_brief(const json_t *filled, const json_t *drawn, size_t place)
{
    const char *nonce = get_text(drawn, get_flag(filled, "withheld") ? "stale" : "nonce");
    json_t *brief = make("{s:s, s:s}", "nonce", nonce, "tag", get_text(drawn, "tag"));
    json_object_update_missing(brief, get(json_array_get(get(filled, "steps"), place), "brief"));
    json_object_update_missing(brief, get(filled, "brief"));
    return brief;
}

json_t *filling_launch(const json_t *profile, const json_t *step, bool granted)
{
    const char *workspace = is(step, "project", "other") ? WORLD_OTHER_WORKSPACE : WORLD_WORKSPACE;
    bool resumes = is(step, "do", "resume") && get(profile, "resume");
    AUTO_FREE char *command =
        profile_script_granting(profile, resumes ? "resume" : "launch", workspace, granted);
    return make("{s:o, s:s, s:s}", "command", make_text(command), "user", get_text(profile, "user"),
                "workspace", workspace);
}
