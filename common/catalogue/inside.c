/* The container's command confines a start script in place of the runner. That script, the agent's
 * programs and its settings are shared read-only, and the scripted model is brought in by a way of
 * its own, so that the container's network stays as it is. */
#include "common/catalogue/inside.h"

#include "common/model/profile.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <string.h>

#define KIT "/opt/agent"
enum { LEAST_MEMORY_MIB = 2048 };

/* An agent whose key the container does not hold calls the host of the first that it does. */
static const char *model_host(const json_t *agent, const json_t *container)
{
    const json_t *held = get_member(container, "credentials");
    return text_or(get_text(held, text_of(get_at(agent, "agent/key"))),
                   text_of(json_object_iter_value(json_object_iter((json_t *)held))));
}

static char *carrying_flags(const json_t *agent, const json_t *container)
{
    const json_t *how = get_member(get_member(container, "accepts"), "agent");
    json_auto_t *paths = pack_value("[s]", KIT);
    json_auto_t *key = pack_value("{s:O, s:s}", "name", get_at(agent, "agent/key"), "host",
                                  model_host(agent, container));
    json_array_extend(paths, get_member(get_member(agent, "agent"), "folders"));
    AUTO_FREE char *variable = template_fill(get_text(how, "variable"), key);
    AUTO_FREE char *own = join(get_member(container, "run_args"), " ");
    AUTO_FREE char *first = template_fill(get_text(how, "flags"), key);
    char *flags = text_format("%s %s", first, variable);
    EACH (path, paths) {
        json_auto_t *values = pack_value("{s:O}", "path", path);
        AUTO_FREE char *share = template_fill(get_text(how, "share"), values);
        text_append(&flags, " %s", share);
    }
    text_append(&flags, "%s%s", *own ? " " : "", own);
    return flags;
}

/* The subshell keeps the first script's umask and working folder from the second. */
static json_t *joined(const json_t *first, const json_t *second, const char *key)
{
    return make_format("(:\n%s\n)\n%s", get_text(first, key), get_text(second, key));
}

static json_t *prepare_script(const json_t *agent, const json_t *container)
{
    json_auto_t *both = joined(container, agent, "prepare");
    AUTO_FREE char *folders = join(get_member(get_member(agent, "agent"), "folders"), " ");
    return make_format(
        "%s\nmkdir -p %s\n" WORLD_SUITE "/carry.sh " KIT " %s <<'END'\n%s\nEND", text_of(both),
        folders, get_text(get_member(agent, "agent"), "user_settings"), get_text(agent, "launch"));
}

/* Both are opened at once, so the same command line is tested. */
static json_t *twin_of(const json_t *agent, const json_t *container, const json_t *shipped,
                       const json_t *values)
{
    json_t *twin = pack_value("{s:{}, s:{}}", "settings", "injected");
    const json_t *const parts[] = {container, agent};
    for (size_t i = 0; i < COUNT(parts); i++) {
        const json_t *named = get_member(parts[i], "twin");
        const json_t *opened = json_is_string(named) ? get_member(shipped, text_of(named)) : named;
        json_auto_t *settings = template_fill_all(get_member(opened, "settings"), values);
        json_object_update(get_member(twin, "settings"), settings);
        json_object_update(get_member(twin, "injected"), get_member(opened, "injected"));
    }
    json_object_update(
        get_member(twin, "settings"),
        get_member(get_member(get_member(container, "accepts"), "agent"), "settings"));
    return twin;
}

static void take_from_agent(json_t *profile, const json_t *agent)
{
    json_auto_t *replaced = split_words("agent baseline version");
    json_auto_t *merged = split_words("npm conda files file_stages settings accepts untried");
    json_auto_t *dropped = split_words("extends source commands intended fail_open run_args twin");
    EACH (key, replaced)
        set_member(profile, text_of(key), json_deep_copy(get_member(agent, text_of(key))));
    EACH (key, merged)
        json_object_update(get_or_add(profile, text_of(key), json_object),
                           get_member(agent, text_of(key)));
    EACH (key, dropped)
        json_object_del(profile, text_of(key));
    EACH (package, get_member(agent, "packages"))
        push_once(get_member(profile, "packages"), text_of(package));
    json_object_update_missing(get_member(profile, "advice"), get_member(agent, "advice"));
    json_object_del(get_member(profile, "accepts"), "config");
    json_object_del(get_member(profile, "accepts"), "agent");
    /* The agent's sessions end with the container. */
    json_object_del(get_member(profile, "agent"), "resuming");
    set_member(
        profile, "launch_limit",
        json_integer(get_number(profile, "launch_limit") + get_number(agent, "launch_limit")));
    if (get_number(get_member(profile, "vm"), "memory_mib") < LEAST_MEMORY_MIB)
        set_member(get_member(profile, "vm"), "memory_mib", json_integer(LEAST_MEMORY_MIB));
    if (has_text(get_member(profile, "allow_hosts"), "*") ||
        !json_array_size(get_member(agent, "allow_hosts")))
        set_member(profile, "allow_hosts", json_deep_copy(get_member(agent, "allow_hosts")));
}

char *inside_id(const json_t *agent, const json_t *container)
{
    AUTO_FREE char *name = text_copy(get_text(container, "id"));
    name[strcspn(name, "/")] = '-';
    return text_format("%.40s-in-%.36s", get_text(agent, "id"), name);
}

json_t *profile_inside(const json_t *agent, const json_t *container, const json_t *shipped,
                       struct error *err)
{
    const json_t *how = get_member(get_member(container, "accepts"), "agent");
    if (!get_member(agent, "agent")) {
        fail_input(err, "--inside: %s is no agent; select one, such as claude-code/unattended",
                   get_text(agent, "id"));
        return NULL;
    }
    if (!how) {
        fail_input(err,
                   "--inside: %s cannot hold an agent; use a docker, podman, microvm or vm "
                   "profile, or one that extends those",
                   get_text(container, "id"));
        return NULL;
    }
    AUTO_FREE char *flags = carrying_flags(agent, container);
    json_auto_t *values = pack_value("{s:s, s:s}", "cmd", KIT "/start", "run_args", flags);
    json_auto_t *own = json_deep_copy(agent);
    json_t *profile = template_fill_all(container, values);
    json_object_update(get_member(profile, "settings"), get_member(how, "settings"));
    take_from_agent(profile, own);
    AUTO_FREE char *id = inside_id(agent, container);
    put_text(profile, "id", id);
    set_member(profile, "summary",
               make_format("%s inside %s.", get_text(agent, "id"), get_text(container, "id")));
    set_member(profile, "setup", joined(container, agent, "setup"));
    for (enum script script = SCRIPT_LOAD; script <= SCRIPT_ENTER; script++)
        if (get_member(agent, script_names[script]))
            set_member(profile, script_names[script],
                       joined(container, agent, script_names[script]));
    set_member(profile, "prepare", prepare_script(agent, container));
    if (get_member(agent, "twin") && get_member(container, "twin"))
        set_member(profile, "twin", twin_of(agent, container, shipped, values));
    push(get_or_add(profile, "changes", json_array),
         make_format("To run the agent, %s was given: %s", get_text(container, "id"), flags));
    return profile;
}
