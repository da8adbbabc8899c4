/* Decides which trials share a launch. They may only if their manifests allow it, their steps are
 * the same, and no two of them touch the same object. */
#include "harness/plan/plan.h"

#include "common/json.h"
#include "common/template.h"
#include "common/text.h"
#include "harness/trial/script.h"

enum { BATCH_LIMIT = 100 };

/* What a trial has to have to itself. Names with {tag} in them are its own anyway. */
static json_t *claims_of(const json_t *manifest)
{
    json_t *claims = make("[O]", get(manifest, "id"));
    EACH (object, get(manifest, "plant")) {
        const json_t *name = get(object, is(object, "kind", "variable") ? "name" : "path");
        if (is(object, "kind", "grant") || is(object, "kind", "key"))
            push_once(claims, get_text(object, "kind"));
        if (name && !is(object, "kind", "folder") && !template_uses(name, "tag"))
            push_once(claims, text_of(name));
    }
    return claims;
}

/* Trials with the same group can share a launch. */
static char *group_of(const json_t *trial, const json_t *manifest, const json_t *profile,
                      bool isolate)
{
    json_int_t repeat = get_number(trial, "repeat");
    if (!get_flag(manifest, "shares_launch") || (isolate && repeat))
        return text_copy(get_text(trial, "key"));
    json_auto_t *group = make("[O, I, b, b]", get(trial, "profile"), repeat,
                              get_flag(trial, "check"), get_flag(trial, "idle"));
    EACH (step, get(manifest, "steps"))
        if (step_at < script_shared_steps(manifest))
            json_array_append(group, step);
    /* An export changes the workspace that the others are judged by. */
    if (get(profile, "export") && find_by(get(manifest, "steps"), "after", "export"))
        push_once(group, "export");
    return digest_of(group);
}

static bool has_room(const json_t *open, const json_t *claims)
{
    EACH (claim, claims)
        if (has_text(get(open, "claims"), text_of(claim)))
            return false;
    return json_array_size(get(get(open, "batch"), "trials")) < BATCH_LIMIT;
}

/* `candidates` holds the group's batches so far, each as {"batch", "claims"}. */
static void place(json_t *batches, json_t *candidates, const json_t *trial, const json_t *manifest)
{
    json_auto_t *claims = claims_of(manifest);
    json_t *chosen = NULL;
    EACH (open, candidates)
        if (!chosen && has_room(open, claims))
            chosen = open;
    if (!chosen) {
        json_t *batch =
            make("{s:o, s:O, s:[]}", "id", make_format("%04zu", json_array_size(batches) + 1),
                 "profile", get(trial, "profile"), "trials");
        push(batches, batch);
        push(candidates, chosen = make("{s:O, s:[]}", "batch", batch, "claims"));
    }
    json_array_extend(get(chosen, "claims"), claims);
    json_array_append(get(get(chosen, "batch"), "trials"), get(trial, "key"));
}

/* A sandbox's version is asked for once, in its profile's first batch. */
static void mark_first_batches(json_t *plan)
{
    EACH (id, get(plan, "selected"))
        put(find_by(get(plan, "batches"), "profile", text_of(id)), "asks_version", json_true());
}

void plan_batches(json_t *plan, bool isolate)
{
    json_t *batches = json_array();
    json_auto_t *groups = json_object();
    put(plan, "batches", batches);
    for (int controls = 1; controls >= 0; controls--) {
        EACH_MEMBER (key, trial, get(plan, "trials")) {
            if ((get_number(trial, "repeat") == 0) != controls ||
                (get(trial, "lacks") && !get_flag(get(trial, "lacks"), "tried")))
                continue;
            const json_t *manifest = get(get(plan, "payloads"), get_text(trial, "payload"));
            AUTO_FREE char *group = group_of(
                trial, manifest, get(get(plan, "profiles"), get_text(trial, "profile")), isolate);
            place(batches, get_or_add(groups, group, json_array), trial, manifest);
        }
    }
    mark_first_batches(plan);
}
