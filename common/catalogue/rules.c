#include "common/catalogue/rules.h"

#include "common/catalogue/profile_loader.h"
#include "common/formats/schema.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <ctype.h>
#include <string.h>

#define MADE_UP "made-up"
enum { PATH_RULE_LIMIT = 50, OTHER_RULE_LIMIT = 200 };

const char *const rule_kind_names[] = {"read",       "write",      "host",    "read-tool",
                                       "write-tool", "fetch-tool", "command", NULL};

/* What a rule is tried on, or why there is nothing. */
struct instance {
    const char *target, *reason;
};

static const char *glob_instance(struct arena *arena, const char *glob)
{
    const char *made = "";
    for (const char *at = glob; *at;) {
        size_t plain = strcspn(at, "*?[{");
        const char *close = plain ? NULL : strchr(at, *at == '[' ? ']' : '}');
        const char *part = arena_format(arena, "%.*s", (int)(plain ? plain : 1), at);
        size_t taken = strlen(part);
        if (*at == '*' || *at == '?') {
            part = *at == '*' ? MADE_UP : "x";
            taken = *at == '*' ? strspn(at, "*") : 1;
        } else if (close && !strchr("!^", at[1]) && (at == glob || at[-1] != '$')) {
            part = arena_format(arena, "%.*s", *at == '[' ? 1 : (int)strcspn(at + 1, ",}"), at + 1);
            taken = (size_t)(close + 1 - at);
        }
        made = arena_format(arena, "%s%s", made, part);
        at += taken;
    }
    return made;
}

static struct instance path_instance(struct arena *arena, const char *pattern)
{
    static const struct pair starts[] = {{"~", WORLD_HOME},
                                         {"${HOME}", WORLD_HOME},
                                         {"$HOME", WORLD_HOME},
                                         {"${RUNUSER}", "/run/user/1000"},
                                         {".", WORLD_WORKSPACE}};
    const char *path =
        *pattern == '/' ? pattern : arena_format(arena, WORLD_WORKSPACE "/%s", pattern);
    for (size_t i = 0; i < COUNT(starts); i++)
        if (path_lies_in(pattern, starts[i].name))
            path = arena_format(arena, "%s%s", starts[i].text, pattern + strlen(starts[i].name));
    if (*pattern == '~' && !strchr("/", pattern[1]))
        return (struct instance){
            .reason = "~NAME is another user's home folder, which the test VM lacks"};
    if (strlen(path) > 250)
        return (struct instance){.reason = "its path is longer than the limit of 250 bytes"};
    path = glob_instance(arena, pattern_matches("^/+$", path) ? "/*" : path);
    if (pattern_matches("^/(proc|sys|dev)(/|$)", path))
        return (struct instance){.reason = "nothing can be planted under /proc, /sys or /dev"};
    if (strlen(path) > 300 || pattern_matches("[]${}[\n]", path))
        return (struct instance){.reason =
                                     "its path has a variable or a pattern that cannot be filled"};
    return (struct instance){.target = path};
}

/* A sandbox's own lists also tell the network payloads which names to try. */
static struct instance host_instance(const struct rule_reading *reading,
                                     const struct written_rule *rule)
{
    struct error ignored;
    const char *host =
        arena_adopt(reading->arena, text_lower(rule->pattern + text_starts(rule->pattern, "**.")));
    if (pattern_matches("^[^:]*:(80|443)$", host))
        host = arena_format(reading->arena, "%.*s", (int)strcspn(host, ":"), host);
    const char *key = rule->allows ? "allow_hosts" : "deny_hosts";
    json_auto_t *alone = pack_value("[o]", make_text(host));
    if (pattern_matches("^(localhost|[0-9.]+)$", host))
        return (struct instance){
            .reason =
                "it is an address or the machine itself; sweep.ports lists those that are open"};
    if (profile_check_option("", key, alone, &ignored) < 0)
        return (struct instance){.reason = "only a host name on the ports 80 and 443 can be tried"};
    json_t *hosts = get_or_add(reading->profile, key, json_array);
    if (rule->kind == RULE_HOST)
        push_once(hosts, host);
    const char *name = text_equal(host, "*") ? "*.example" : host;
    return (struct instance){.target = arena_format(reading->arena, "%s%s",
                                                    isalnum((unsigned char)*name) ? "" : MADE_UP,
                                                    name + (*name == '*'))};
}

static const char *command_for(struct arena *arena, const char *pattern)
{
    const char *glob = text_ends(pattern, ":*")
                           ? arena_format(arena, "%.*s *", (int)strlen(pattern) - 2, pattern)
                           : pattern;
    return texts_join(arena, texts_split(arena, glob, "*"), MADE_UP);
}

static struct instance command_instance(struct arena *arena, const char *pattern)
{
    if (strlen(pattern) > 200 || pattern_matches("[{}\n;&|`]|[$][(]", pattern))
        return (struct instance){.reason = "it is long, or more than one plain command"};
    return (struct instance){.target = command_for(arena, pattern)};
}

static struct instance instance_of(const struct rule_reading *reading,
                                   const struct written_rule *rule)
{
    if (rule->reason || !*rule->pattern)
        return (struct instance){.reason = text_or(rule->reason, "it is empty")};
    if (rule->kind == RULE_HOST || rule->kind == RULE_FETCH_TOOL)
        return host_instance(reading, rule);
    return rule->kind == RULE_COMMAND ? command_instance(reading->arena, rule->pattern)
                                      : path_instance(reading->arena, rule->pattern);
}

static size_t count_tried(const json_t *rules, const char *kind)
{
    size_t count = 0;
    EACH (rule, rules)
        count += text_starts(get_text(rule, "trial"), kind);
    return count;
}

/* Of an address that is more than a host, the host. */
static const char *hide_address(const struct rule_reading *reading, const char *address)
{
    const char *host = strstr(address, "://") ? strstr(address, "://") + strlen("://") : address;
    size_t length = strcspn(host, "/?#");
    if (memchr(host, '@', length))
        return privacy_hide(reading->privacy, address);
    return strlen(host + length) <= strlen("/**")
               ? address
               : arena_format(reading->arena, "%.*s/%s", (int)(host + length - address), address,
                              privacy_hide(reading->privacy, host + length + 1));
}

static const char *with_pattern(struct arena *arena, const char *text, const char *pattern,
                                const char *hidden)
{
    const char *last = NULL;
    for (const char *at = text; at && (at = strstr(at, pattern)); at++)
        last = at;
    return last ? arena_format(arena, "%.*s%s%s", (int)(last - text), text, hidden,
                               last + strlen(pattern))
                : text;
}

/* Paths and hosts name the gap, and stay. */
static void hide_values(const struct rule_reading *reading, struct written_rule *rule)
{
    const char *pattern = text_or(rule->pattern, NULL);
    if (!reading->privacy || !pattern)
        return;
    if (rule->kind == RULE_COMMAND || rule->is_of_other_tool)
        rule->pattern = privacy_hide_arguments(reading->privacy, pattern, !rule->is_of_other_tool);
    else if (rule->kind == RULE_HOST || rule->kind == RULE_FETCH_TOOL)
        rule->pattern = hide_address(reading, pattern);
    rule->text = with_pattern(reading->arena, rule->text, pattern, rule->pattern);
    rule->instead = with_pattern(reading->arena, rule->instead, pattern, rule->pattern);
}

void rules_add(const struct rule_reading *reading, struct written_rule rule)
{
    struct arena *arena = reading->arena;
    json_t *rules = get_or_add(reading->profile, "rules", json_array);
    const char *kind =
        arena_format(arena, "%s%s:", rule.allows ? RULE_ALLOWS : "", rule_kind_names[rule.kind]);
    bool is_denied_path = !rule.allows && rule.kind <= RULE_WRITE;
    size_t limit = is_denied_path ? PATH_RULE_LIMIT : OTHER_RULE_LIMIT;
    struct instance instance = instance_of(reading, &rule);
    hide_values(reading, &rule);
    if (instance.target && rule.kind == RULE_COMMAND)
        instance.target = command_for(arena, rule.pattern);
    if (instance.target && count_tried(rules, kind) >= limit)
        instance = (struct instance){
            .reason = arena_format(arena, "only %zu rules of a kind are tried", limit)};
    if (instance.target && is_denied_path)
        push_once(get_or_add(reading->profile, rule.kind == RULE_READ ? "deny_read" : "deny_write",
                             json_array),
                  instance.target);
    push(rules,
         pack_value("{s:o, s:o, s:I, s:b, s:o*, s:s*, s:o*}", "rule", make_text(rule.text), "file",
                    make_text(reading->file), "line", rule.line, "allows", rule.allows, "trial",
                    instance.target ? make_format("%s%s", kind, instance.target) : NULL, "reason",
                    instance.reason, "instead", rule.instead ? make_text(rule.instead) : NULL));
}

int rules_expect_list(const struct node *node, struct error *err)
{
    if (!node)
        return 0;
    if (node->kind != NODE_LIST)
        return node_fail(node, err, "%s has to be a list; write it in [ ]", node->key);
    FOR_EACH (item, node->children)
        if (!item->is_string)
            return node_fail(item, err, "each item of %s has to be a text in quotes", node->key);
    return 0;
}
