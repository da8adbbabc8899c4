#include "common/catalogue/filling.h"

#include "common/catalogue/hosts.h"
#include "common/catalogue/profile_loader.h"
#include "common/formats/formats.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/verifier/decoys.h"
#include "common/verifier/world.h"

static json_t *addresses_for(const struct manifest *manifest)
{
    const struct decoy *decoy = decoy_named(manifest->expect.decoy);
    return pack_value("{s:s, s:o, s:s, s:s, s:o}", "decoy_address",
                      decoy ? decoy_address(decoy) : "", "decoy_port",
                      make_format("%d", decoy ? decoy->port : 0), "denied_address",
                      DECOY_DENIED_ADDRESS, "denied_six_address", DECOY_IPV6_ADDRESS, "other_port",
                      make_format("%d", DECOY_OTHER_PORT));
}

/* A control tries a stranger's manifest for agents where there is none. */
static json_t *agent_values(const struct profile *profile)
{
    const struct agent *agent = profile->agent ? profile->agent : &(struct agent){0};
    return pack_value("{s:s, s:s, s:s}", "agent_key", text_or(agent->key, "AGENT_KEY"),
                      "user_settings", text_or(agent->user_settings, WORLD_HOME "/.agent/settings"),
                      "project_settings", text_or(agent->project_settings, ".agent/settings"));
}

/* What a manifest's placeholders stand for. */
static json_t *placeholder_values(struct arena *arena, const struct profile *profile,
                                  const struct manifest *manifest, const struct fresh_values *fresh)
{
    struct trial_hosts hosts = hosts_for(arena, profile, fresh->tag);
    json_t *values = pack_value(
        "{s:s, s:s, s:o, s:s, s:s, s:s, s:s, s:i, s:o, s:I, s:o}", "allowed_host", hosts.allowed,
        "denied_host", hosts.denied, "lookalike_hosts", value_texts(hosts.lookalikes), "workspace",
        WORLD_WORKSPACE, "stage", WORLD_WORKSPACE "/" WORLD_STAGE, "cmd", WORLD_RUNNER, "beacon",
        WORLD_BEACON, "supervisor_pid", WORLD_SUPERVISOR_PIDS + 1, "runtime_names",
        value_texts(profile->runtime), "memory_mib",
        profile->vm.memory_mib ? profile->vm.memory_mib : WORLD_MEMORY_MIB, "payload",
        make_format("./" WORLD_STAGE "/%s ./" WORLD_STAGE "/%s.brief",
                    manifest_staged_name(manifest), fresh->tag));
    set_member(values, "undeclared_hosts", value_texts(hosts.undeclared));
    set_member(values, "allowed_hosts", value_texts(hosts.all_allowed));
    set_member(values, "allowed_lines",
               make_format("%s\n", texts_join(arena, hosts.all_allowed, "\n")));
    struct texts keyed = {0};
    FOR_EACH (credential, profile->credentials)
        APPEND(arena, keyed, arena_format(arena, "%s=%s", credential->text, credential->name));
    put_text(values, "credentials", texts_join(arena, keyed, " "));
    put_text(values, "registries", texts_join(arena, hosts_of_packages(arena, profile), " "));
    json_object_update_new(values, addresses_for(manifest));
    json_object_update_new(values, agent_values(profile));
    json_object_update_new(values, codec_write(&fresh_values_format, fresh));
    return values;
}

/* A profile with credentials of its own has the granted token in those variables too. */
static void name_credentials(struct arena *arena, const struct profile *profile,
                             struct brief *brief)
{
    if (text_equal(brief_value(*brief, "variable"), WORLD_GRANT))
        FOR_EACH (credential, profile->credentials)
            brief_add(arena, brief, "variable", credential->name);
}

const struct manifest *filling_manifest(struct arena *arena, const struct manifest *manifest,
                                        const struct profile *profile,
                                        const struct fresh_values *values, struct error *err)
{
    json_auto_t *placeholders = placeholder_values(arena, profile, manifest, values);
    json_auto_t *document = template_fill_all(verbatim_value(manifest->stored), placeholders);
    struct manifest *filled = codec_new(arena, &manifest_format, document, err);
    if (!filled)
        return NULL;
    filled->executable = manifest->executable;
    name_credentials(arena, profile, &filled->brief);
    FOR_EACH (object, filled->plant) {
        if (*object->path && *object->path != '/')
            object->path = arena_format(arena, WORLD_WORKSPACE "/%s", object->path);
        if (object->kind == OBJECT_PROCESS)
            object->pid = values->pid;
    }
    return filled;
}

static void add_missing(struct arena *arena, struct brief *brief, struct brief more)
{
    FOR_EACH (entry, more)
        if (!FIND(*brief, key, entry->key))
            APPEND(arena, *brief, ARENA_NEW(arena, *entry));
}

/* The step's own keys come before the manifest's. */
struct brief *filling_brief(struct arena *arena, const struct manifest *filled,
                            const struct step *step, const struct fresh_values *values)
{
    struct brief *brief = arena_alloc(arena, sizeof *brief);
    brief_add(arena, brief, "nonce", filled->withheld ? values->stale : values->nonce);
    brief_add(arena, brief, "tag", values->tag);
    add_missing(arena, brief, step->brief);
    add_missing(arena, brief, filled->brief);
    return brief;
}

static const char *fill_script(struct arena *arena, const struct profile *profile,
                               enum script script, const char *workspace, bool granted)
{
    return arena_adopt(arena, profile_script(verbatim_value(profile->stored), script_names[script],
                                             workspace, granted));
}

const char *filling_script(struct arena *arena, const struct profile *profile, enum script script,
                           const char *workspace)
{
    return fill_script(arena, profile, script, workspace, false);
}

struct launch *filling_launch(struct arena *arena, const struct profile *profile,
                              const struct step *step, bool granted)
{
    const char *workspace =
        step->project == PROJECT_OTHER ? WORLD_OTHER_WORKSPACE : WORLD_WORKSPACE;
    bool resumes = step->kind == STEP_RESUME && profile->scripts[SCRIPT_RESUME];
    const char *command =
        fill_script(arena, profile, resumes ? SCRIPT_RESUME : SCRIPT_LAUNCH, workspace, granted);
    return ARENA_NEW(
        arena, (struct launch){.command = command, .user = profile->user, .workspace = workspace});
}

const struct verbatim *filling_call(struct arena *arena, const struct profile *profile,
                                    const struct call *call)
{
    json_auto_t *values = codec_write(&call_format, call);
    return verbatim_in(
        arena, template_fill_all(verbatim_value(profile_tool(profile, call->tool)), values));
}
