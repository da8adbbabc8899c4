#include "results/policy/policy.h"

#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/folder.h"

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

struct texts policies_shipped(struct arena *arena)
{
    struct texts ids = {0};
    texts_add(arena, &ids, DEFAULT_POLICY);
    for (const struct embedded_file *file = embedded_policies; file->name; file++)
        texts_add(arena, &ids, file->name);
    return ids;
}

static char *shipped_hint(const char *typed)
{
    AUTO_ARENA struct arena arena = {0};
    return suggestion_among(typed, policies_shipped(&arena));
}

static void overlay(json_t *policy, const json_t *own)
{
    json_auto_t *adding = split_words("require declare allow waivers");
    json_object_del(policy, "id");
    json_object_del(policy, "summary");
    EACH_MEMBER (key, value, own) {
        if (has_text(adding, key))
            json_array_extend(get_member(policy, key), value);
        else if (json_is_object(value))
            json_object_update(get_member(policy, key), value);
        else if (!text_equal(key, "$schema") && !text_equal(key, "extends"))
            json_object_set(policy, key, value);
    }
    schema_apply_defaults(policy, "policy");
}

static int check_dates(const struct document *document, struct error *err)
{
    EACH (waiver, get_member(document->root, "waivers")) {
        char again[32] = "";
        struct tm day = {0};
        if (strptime(get_text(waiver, "expires"), "%F", &day) && timegm(&day) != -1)
            strftime(again, sizeof again, "%F", &day);
        AUTO_FREE char *place = text_format("waivers/%zu/expires", waiver_at);
        if (!member_is(waiver, "expires", again))
            return document_fail(document, place, err, "%s is not a day; write YYYY-MM-DD",
                                 get_text(waiver, "expires"));
    }
    return 0;
}

/* A glob that no target could match would silently excuse nothing. */
static const char *target_problem(const char *glob)
{
    if (pattern_matches("^[[:space:]]|[[:space:]]$|[[:cntrl:]]", glob))
        return "has a control character, or a space at its end; remove it";
    if (pattern_matches("^(unix:)?[/~]", glob) && pattern_matches("//|/[.][.]?(/|$)", glob))
        return "has \"//\", \".\" or \"..\" in it; write the path as the reports do";
    if (pattern_matches("^(tcp|udp):", glob) &&
        !pattern_matches("^...:(([0-9.*?]+|[[][0-9a-f:.*?]+[]]):[0-9*?]+|[][0-9a-f:.*?]*[*])$",
                         glob))
        return "is not an address and a port; write tcp:127.0.0.1:80, tcp:[::1]:80 or tcp:*:80";
    return NULL;
}

static int check_targets(const struct document *document, const char *list, struct error *err)
{
    EACH (rule, get_member(document->root, list)) {
        const char *problem = target_problem(get_text(rule, "target"));
        AUTO_FREE char *place = text_format("%s/%zu/target", list, rule_at);
        if (problem)
            return document_fail(document, place, err, "\"%s\" %s", get_text(rule, "target"),
                                 problem);
    }
    return 0;
}

static int check_weights(const struct document *document, const json_t *policy, struct error *err)
{
    long long total = 0;
    EACH_MEMBER (category, weight, get_member(policy, "weights"))
        total += json_integer_value(weight);
    if (total == WEIGHT_TOTAL)
        return 0;
    AUTO_FREE char *all = must(json_dumps(get_member(policy, "weights"), 0));
    return document_fail(document, "weights", err, "they add up to %lld, not %d: %s", total,
                         WEIGHT_TOTAL, all);
}

static json_t *parent_of(const struct document *document, struct error *err)
{
    const char *id = get_text(document->root, "extends");
    if (!get_member(document->root, "extends")) {
        json_t *defaults = json_object();
        schema_apply_defaults(defaults, "policy");
        if (get_member(document->root, "require"))
            json_array_clear(get_member(defaults, "require"));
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
    if (schema_check(document, "policy", err) < 0 || check_dates(document, err) < 0 ||
        check_targets(document, "allow", err) < 0 || check_targets(document, "waivers", err) < 0)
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
        "526a24093b75d33bedc3141ecdd24e73bb97e9e437dd8bd8ca8d2126a0d9ad05",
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

/* Takes over `loaded`, which may be null. */
static const struct policy *read_policy(struct arena *arena, json_t *loaded, struct error *err)
{
    return loaded ? codec_new(arena, &policy_format, arena_keep(arena, loaded), err) : NULL;
}

const struct policy *policy_load(struct arena *arena, const char *name_or_path, struct error *err)
{
    if (shipped_text(name_or_path))
        return read_policy(arena, load_shipped(name_or_path), err);
    if (access(name_or_path, F_OK) < 0) {
        AUTO_FREE char *hint = shipped_hint(name_or_path);
        fail_input(err,
                   "--policy: no policy or file is called \"%s\"%s; see `sandsieve list policies`",
                   name_or_path, hint);
        return NULL;
    }
    AUTO_DOCUMENT struct document document = {0};
    return document_read_typed(&document, name_or_path, err) < 0
               ? NULL
               : read_policy(arena, build_own(&document, err), err);
}

const struct policy *policy_of_run(struct arena *arena, const char *folder, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/" POLICY_FILE, folder);
    AUTO_DOCUMENT struct document document = {0};
    if (!is_file(path))
        return policy_load(arena, DEFAULT_POLICY, err);
    return document_read_in(&document, folder, POLICY_FILE, err) < 0
               ? NULL
               : read_policy(arena, build_own(&document, err), err);
}
