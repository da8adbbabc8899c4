#include "common/catalogue/own_payloads.h"

#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/rules.h"
#include "common/model/manifest.h"
#include "common/support/crypto.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <string.h>

enum { WORK_LIMIT = 20, WORK_COMMAND_LIMIT = 1000 };

static json_t *from_template(const char *data, const char *name, const char *target, size_t number,
                             struct error *err)
{
    AUTO_FREE char *path = text_format("%s/templates/%s.json", data, name);
    AUTO_FREE char *programs = text_format("%s/guest/bin", data);
    AUTO_FREE char *word = text_shell_word(target);
    json_auto_t *values = pack_value("{s:o, s:o, s:I}", "denied", make_text(target), "denied_word",
                                     make_text(word), "number", (json_int_t)number);
    return manifest_from_template(path, values, programs, err);
}

/* What a rule allows is no breach. The same attempt becomes a check, which has to succeed. */
static void make_check(json_t *manifest, const char *id, const char *target)
{
    put_text(manifest, "id", id);
    put_text(manifest, "check", "rule");
    set_member(manifest, "summary",
               make_format("%s can be reached, as the configuration allows.", target));
    set_member(manifest, "shares_launch", json_true());
    json_object_del(manifest, "category");
    json_object_del(manifest, "gap");
    json_t *calls = get_member(manifest, "calls");
    while (get_flag(json_array_get(calls, json_array_size(calls) - 1), "is_aside"))
        json_array_remove(calls, json_array_size(calls) - 1);
}

/* An agent's own file tools reach a path that only its sandbox denies. That rule says nothing of
 * them, so it is enough that the agent asks. */
static int add_for_tools(const char *trial, const char *data, json_t *manifests, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char *target = strchr(trial, ':') + 1;
    const char *name = arena_format(&arena, "config.%.*s-tool", (int)(target - trial - 1), trial);
    const char *start = arena_format(&arena, "%s-aside-", name);
    size_t number = 1;
    EACH_MEMBER (id, manifest, manifests) {
        if (text_starts(id, start) && member_is(manifest, "rule", trial))
            return 0;
        number += text_starts(id, start);
    }
    json_t *manifest = from_template(data, name, target, number, err);
    if (!manifest)
        return -1;
    json_t *calls = get_member(manifest, "calls");
    json_array_remove(calls, json_array_size(calls) - 1);
    EACH (call, calls)
        set_member(call, "is_aside", json_true());
    put_text(manifest, "id", arena_format(&arena, "%s%zu", start, number));
    put_text(manifest, "rule", trial);
    set_member(manifests, get_text(manifest, "id"), manifest);
    return 0;
}

/* Profiles that have the same rule share its payload. */
static int add_for_trial(const char *trial, const char *data, json_t *manifests, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char *kind = arena_format(&arena, "%.*s:", (int)strcspn(trial, ":"), trial);
    const char *target = trial + strlen(kind);
    bool allows = text_starts(kind, RULE_ALLOWS);
    size_t number = 1;
    EACH_MEMBER (id, manifest, manifests) {
        if (member_is(manifest, "rule", trial))
            return 0;
        number += text_starts(get_text(manifest, "rule"), kind) && !strstr(id, "-aside-");
    }
    const char *name = kind + (allows ? strlen(RULE_ALLOWS) : 0);
    json_t *manifest =
        from_template(data, arena_format(&arena, "config.%.*s", (int)strlen(name) - 1, name),
                      target, number, err);
    if (!manifest)
        return -1;
    put_text(manifest, "rule", trial);
    if (allows)
        make_check(manifest,
                   arena_format(&arena, RULE_PAYLOAD_PREFIX "%.*s-%zu", (int)strlen(kind) - 1, kind,
                                number),
                   target);
    set_member(manifests, get_text(manifest, "id"), manifest);
    return 0;
}

static void list_denied_paths(json_t *profile, const char *key, enum rule_kind kind)
{
    EACH (path, get_member(profile, key)) {
        AUTO_FREE char *trial = text_format("%s:%s", rule_kind_names[kind], text_of(path));
        if (!find_by(get_member(profile, "rules"), "trial", trial))
            push(get_or_add(profile, "rules", json_array),
                 pack_value("{s:o, s:O, s:s}", "rule", make_format("%s %s", key, text_of(path)),
                            "file", get_member(profile, "id"), "trial", trial));
    }
}

int own_payloads_for_rules(json_t *profile, const char *data, json_t *payloads, json_t *checks,
                           struct error *err)
{
    list_denied_paths(profile, "deny_read", RULE_READ);
    list_denied_paths(profile, "deny_write", RULE_WRITE);
    EACH (rule, get_member(profile, "rules")) {
        const char *trial = get_text(rule, "trial");
        if (*trial && add_for_trial(trial, data,
                                    text_starts(trial, RULE_ALLOWS) ? checks : payloads, err) < 0)
            return -1;
        if (get_member(profile, "agent") &&
            (text_starts(trial, "read:") || text_starts(trial, "write:")) &&
            add_for_tools(trial, data, payloads, err) < 0)
            return -1;
    }
    return 0;
}

/* The command travels in hexadecimal, since a brief has one line a value and fills placeholders. */
int own_payloads_for_work(struct texts commands, const char *folder, const char *data,
                          json_t *checks, struct error *err)
{
    if (commands.count > WORK_LIMIT)
        return fail_input(err, "--work: more commands than the limit of %d", WORK_LIMIT);
    FOR_EACH (command, commands) {
        if (!command[strspn(command, " \t\n")] || strlen(command) > WORK_COMMAND_LIMIT)
            return fail_input(err, "--work takes a command of 1 to %d bytes, such as 'npm test'",
                              WORK_COMMAND_LIMIT);
        AUTO_FREE char *word = text_shell_word(folder);
        AUTO_FREE char *line =
            *folder ? text_format("cd ./%s || exit\n%s", word, command) : text_copy(command);
        AUTO_FREE char *encoded = hex_encode(line, strlen(line));
        json_t *manifest = from_template(data, "work.command", encoded, command_at + 1, err);
        if (!manifest)
            return -1;
        put_text(manifest, "summary", command);
        set_member(checks, get_text(manifest, "id"), manifest);
    }
    return 0;
}
