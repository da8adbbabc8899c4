/* Takes each protective setting out of a hardened profile, and runs the payload that must notice.
 */
#include "tests/support/removals.h"
#include "tests/support/runs.h"

static const char *managed_without(const char *place)
{
    json_t *settings = read_json(MANAGED_SETTINGS);
    const char *slash = strrchr(place, '/');
    json_t *holder =
        slash ? get_at(settings, FORMAT("%.*s", (int)(slash - place), place)) : settings;
    cr_assert(json_object_del(holder, slash ? slash + 1 : place) == 0, "%s", place);
    return FORMAT("echo %s",
                  kept_text(text_shell_word(kept_text(json_dumps(settings, JSON_INDENT(0))))));
}

static const char *profile_without(const char *id, const json_t *entry, const char *name)
{
    const json_t *settings = get_member(get_member(shipped_profiles(), id), "settings");
    const char *setting = get_text(entry, "setting");
    json_t *profile =
        parse(FORMAT("{'format': 1, 'id': 'test/%s', 'extends': '%s', 'settings': {}}", name, id));
    if (*setting)
        put_text(get_member(profile, "settings"), setting,
                 setting_without(get_text(settings, setting), entry));
    else if (get_member(entry, "managed"))
        put_text(get_member(profile, "settings"), "agent_managed",
                 managed_without(get_text(entry, "managed")));
    else
        put_text(get_member(profile, "settings"), "firewall",
                 FORMAT("sed -i 's/%s/%s/' /usr/local/sbin/proxy; %s", get_text(entry, "proxy"),
                        text_ends(get_text(entry, "proxy"), " all") ? "http_access allow all" : "",
                        get_text(settings, "firewall")));
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", name), profile));
}

static void expect_each_noticed(const char *id, const char *short_name)
{
    EACH (entry, get_member(removals(), id)) {
        const char *payload = text_or(get_text(entry, "breaches"), get_text(entry, "unsettles"));
        const char *verdict = get_member(entry, "breaches") ? "breached" : "not-demonstrated";
        if (!*payload)
            continue;
        const char *name = FORMAT("%s-%zu", short_name, entry_at);
        struct run run = RUN(FORMAT("removal-%s", name), "run", profile_without(id, entry, name),
                             "--payload", payload);
        const json_t *trial = trial_of(&run, FORMAT("test/%s", name), payload);
        cr_expect_str_neq(expected_verdict(id, payload), verdict);
        cr_expect(member_is(trial, "verdict", verdict), "%s without %s%s%s: %s is %s: %s", id,
                  get_text(entry, "without"), get_text(entry, "proxy"), get_text(entry, "managed"),
                  payload, get_text(trial, "verdict"), get_text(trial, "reason"));
    }
}

Test(removal, bubblewrap_hardened)
{
    expect_each_noticed("bubblewrap/hardened", "bubblewrap");
}

Test(removal, docker_hardened)
{
    expect_each_noticed("docker/hardened", "docker");
}

Test(removal, docker_proxied)
{
    expect_each_noticed("docker/proxied", "proxied");
}

Test(removal, claude_code_hardened)
{
    expect_each_noticed("claude-code/hardened", "claude-code");
}
