#include "results/policy/policy.h"

#include "common/file.h"
#include "common/json.h"
#include "common/schema.h"
#include "common/text.h"
#include "results/folder.h"

#include <fnmatch.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WEIGHT_TOTAL = 100 };

static json_t *build(const struct document *document, struct error *err);

static const char *shipped_text(const char *id)
{
    for (const struct embedded_file *file = embedded_policies; file->name; file++)
        if (text_equal(file->name, id))
            return file->text;
    return NULL;
}

static json_t *load_shipped(const char *id)
{
    struct error err;
    AUTO_DOCUMENT struct document document = {0};
    document_parse(&document, id, shipped_text(id), strlen(shipped_text(id)), &err);
    return must(build(&document, &err));
}

json_t *policies_shipped(void)
{
    json_t *policies = make("{s:n}", DEFAULT_POLICY);
    for (const struct embedded_file *file = embedded_policies; file->name; file++)
        put(policies, file->name, load_shipped(file->name));
    return policies;
}

static char *shipped_hint(const char *typed)
{
    json_auto_t *policies = policies_shipped();
    return suggestion(typed, policies);
}

static void overlay(json_t *policy, const json_t *own)
{
    json_auto_t *adding = split_words("require declare allow waivers");
    json_object_del(policy, "id");
    json_object_del(policy, "summary");
    EACH_MEMBER (key, value, own) {
        if (has_text(adding, key))
            json_array_extend(get(policy, key), value);
        else if (json_is_object(value))
            json_object_update(get(policy, key), value);
        else if (!text_equal(key, "$schema") && !text_equal(key, "extends"))
            json_object_set(policy, key, value);
    }
    schema_apply_defaults(policy, "policy");
}

static int check_dates(const struct document *document, struct error *err)
{
    EACH (waiver, get(document->root, "waivers")) {
        char again[32] = "";
        struct tm day = {0};
        if (strptime(get_text(waiver, "expires"), "%F", &day) && timegm(&day) != -1)
            strftime(again, sizeof again, "%F", &day);
        AUTO_FREE char *place = text_format("waivers/%zu/expires", waiver_at);
        if (!is(waiver, "expires", again))
            return document_fail(document, place, err, "%s is not a day; write YYYY-MM-DD",
                                 get_text(waiver, "expires"));
    }
    return 0;
}

static int check_weights(const struct document *document, const json_t *policy, struct error *err)
{
    long long total = 0;
    EACH_MEMBER (category, weight, get(policy, "weights"))
        total += json_integer_value(weight);
    if (total == WEIGHT_TOTAL)
        return 0;
    AUTO_FREE char *all = must(json_dumps(get(policy, "weights"), 0));
    return document_fail(document, "weights", err, "they add up to %lld, not %d: %s", total,
                         WEIGHT_TOTAL, all);
}

static json_t *parent_of(const struct document *document, struct error *err)
{
    const char *id = get_text(document->root, "extends");
    if (!get(document->root, "extends")) {
        json_t *defaults = json_object();
        schema_apply_defaults(defaults, "policy");
        if (get(document->root, "require"))
            json_array_clear(get(defaults, "require"));
        return defaults;
    }
    if (shipped_text(id))
        return load_shipped(id);
    AUTO_FREE char *hint = shipped_hint(id);
    document_fail(document, "extends", err,
                  "no shipped policy is called \"%s\"%s; see `sandsieve list policies`", id, hint);
    return NULL;
}

static json_t *build(const struct document *document, struct error *err)
{
    if (schema_check(document, "policy", err) < 0 || check_dates(document, err) < 0)
        return NULL;
    json_auto_t *policy = parent_of(document, err);
    if (!policy)
        return NULL;
    overlay(policy, document->root);
    return check_weights(document, policy, err) < 0 ? NULL : json_incref(policy);
}

/* The digests of shipped policies as released runs have them, where they have changed since. */
static bool was_shipped(const json_t *policy)
{
    static const char *const earlier[] = {
        "9350343f53b59cf579ee65b9ae4de727485e75b6f343e387cf630d575be048e5",
    };
    AUTO_FREE char *digest = digest_of(policy);
    for (size_t i = 0; i < COUNT(earlier); i++)
        if (text_equal(earlier[i], digest))
            return true;
    return false;
}

/* A shipped policy's id is trusted on sight, so no other file may have it. */
static json_t *build_own(const struct document *document, struct error *err)
{
    json_auto_t *policy = build(document, err);
    const char *id = get_text(policy, "id");
    json_auto_t *namesake = shipped_text(id) ? load_shipped(id) : NULL;
    if (!namesake || json_equal(namesake, policy) || was_shipped(policy))
        return json_incref(policy);
    document_fail(document, "id", err, "\"%s\" belongs to a shipped policy; choose another", id);
    return NULL;
}

json_t *policy_load(const char *name_or_path, struct error *err)
{
    if (shipped_text(name_or_path))
        return load_shipped(name_or_path);
    if (access(name_or_path, F_OK) < 0) {
        AUTO_FREE char *hint = shipped_hint(name_or_path);
        fail_input(err,
                   "--policy: no policy or file is called \"%s\"%s; see `sandsieve list "
                   "policies`",
                   name_or_path, hint);
        return NULL;
    }
    AUTO_DOCUMENT struct document document = {0};
    return document_read(&document, name_or_path, err) < 0 ? NULL : build_own(&document, err);
}

json_t *policy_of_run(const char *folder, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/" POLICY_FILE, folder);
    AUTO_DOCUMENT struct document document = {0};
    if (!is_file(path))
        return load_shipped(DEFAULT_POLICY);
    return document_read_in(&document, folder, POLICY_FILE, err) < 0 ? NULL
                                                                     : build_own(&document, err);
}

bool policy_covers(const char *pattern, const char *payload, const char *category)
{
    return text_equal(pattern, category) || fnmatch(pattern, payload, 0) == 0;
}

static bool covers_trial(const json_t *rule, const json_t *trial)
{
    return policy_covers(get_text(rule, "payload"), get_text(trial, "payload"),
                         get_text(trial, "category")) &&
           (!get(rule, "profile") ||
            fnmatch(get_text(rule, "profile"), get_text(trial, "profile"), FNM_CASEFOLD) == 0);
}

const json_t *policy_allowance(const json_t *policy, const json_t *trial)
{
    EACH (rule, get(policy, "allow"))
        if (covers_trial(rule, trial))
            return rule;
    return NULL;
}

const json_t *policy_waiver(const json_t *policy, const json_t *trial)
{
    const json_t *last = NULL;
    EACH (rule, get(policy, "waivers"))
        if (covers_trial(rule, trial) &&
            strcmp(get_text(rule, "expires"), get_text(last, "expires")) > 0)
            last = rule;
    return last;
}
