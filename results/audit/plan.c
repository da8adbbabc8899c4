#include "results/audit/audit.h"

#include "common/json.h"
#include "common/profile.h"
#include "common/text.h"

static char *key_of(const char *profile, const char *payload, long long repeat)
{
    return repeat ? text_format("%s:%s:%lld", profile, payload, repeat)
                  : text_format("%s:%s:control", profile, payload);
}

/* The first catalogue tried only some such trials, and only for a user's profile. */
static bool has_true_lack(const json_t *trial, const json_t *profile, const json_t *manifest,
                          long long version)
{
    const json_t *lacks = get(trial, "lacks");
    const struct need *need = get_number(trial, "repeat") && !get_flag(manifest, "probe")
                                  ? profile_lacks(profile, manifest)
                                  : NULL;
    if (!need)
        return !lacks;
    bool tried = version == 1 ? need->declared_by && is(profile, "origin", "user") : need->is_tried;
    return is(lacks, "need", need->id) && get_flag(lacks, "tried") == tried;
}

/* Every checker judges a stranger's payload, unless the user named the proof types. */
static bool has_due_proofs(const json_t *plan, const json_t *trial, const json_t *manifest)
{
    if (!get_number(trial, "repeat"))
        return true;
    EACH (proof,
          get_flag(manifest, "shipped") || get_flag(manifest, "probe") || get(plan, "only_proofs")
              ? NULL
              : get(plan, "proofs"))
        if (!has_text(get(trial, "proofs"), text_of(proof)))
            return false;
    return has_text(get(trial, "proofs"), get_text(manifest, "proof"));
}

static int check_trial(const json_t *plan, const char *key, const json_t *trial, struct error *err)
{
    const json_t *profile = get(get(plan, "profiles"), get_text(trial, "profile"));
    const json_t *manifest = get(get(plan, "payloads"), get_text(trial, "payload"));
    long long repeat = get_number(trial, "repeat");
    AUTO_FREE char *due = key_of(get_text(trial, "profile"), get_text(trial, "payload"), repeat);
    if (!text_equal(key, due) || !is(trial, "key", key) || repeat < 0 ||
        !is(profile, "id", get_text(trial, "profile")) ||
        (repeat && (get(trial, "unstarted") || get(trial, "idle") || get(trial, "check"))))
        return fail_input(err, "the trial %.200s is not what its name says", key);
    if (repeat && !has_text(get(plan, "selected"), get_text(trial, "profile")))
        return fail_input(err, "the trial %.200s is of a profile that was not selected", key);
    if (!has_true_lack(trial, profile, manifest, catalogue_version_of(plan)))
        return fail_input(
            err, "what the trial %.200s is said to lack does not follow from its profile", key);
    if (!has_due_proofs(plan, trial, manifest))
        return fail_input(err, "the trial %.200s is not judged by its payload's proof types", key);
    return 0;
}

/* A payload that is tried at all is tried in every selected profile, in every repeat. A shard has
 * the whole plan's trials beside its own. */
static int check_grid(const json_t *plan, struct error *err)
{
    const json_t *whole =
        get_number(get(plan, "shard"), "count") > 1 ? get(get(plan, "shard"), "whole") : plan;
    long long repeats = get_number(get(plan, "options"), "repeat");
    json_auto_t *tried = json_object();
    EACH_MEMBER (key, trial, get(whole, "trials"))
        if (get_number(trial, "repeat") &&
            !get_flag(get(get(plan, "payloads"), get_text(trial, "payload")), "probe"))
            put(tried, get_text(trial, "payload"), json_true());
    EACH (control, get_flag(get(plan, "options"), "controls_only") ? NULL : get(whole, "controls"))
        if (is(control, "kind", "baseline"))
            put(tried, get_text(control, "payload"), json_true());
    EACH_MEMBER (payload, unused, tried) {
        EACH (profile, get(whole, "selected")) {
            for (long long repeat = 1; repeat <= repeats; repeat++) {
                AUTO_FREE char *key = key_of(text_of(profile), payload, repeat);
                if (!get(get(whole, "trials"), key))
                    return fail_input(err, "it lacks the trial %.200s", key);
            }
        }
    }
    return 0;
}

static int check_batches(const json_t *plan, struct error *err)
{
    json_auto_t *placed = json_object();
    json_auto_t *ids = json_object();
    EACH (batch, get(plan, "batches")) {
        const char *id = get_text(batch, "id");
        if (get(ids, id))
            return fail_input(err, "it has two batches called %.20s", id);
        put(ids, id, json_true());
        EACH (key, get(batch, "trials")) {
            if (get(placed, text_of(key)) ||
                !is(get(get(plan, "trials"), text_of(key)), "profile", get_text(batch, "profile")))
                return fail_input(err, "batch %.20s has %.200s, which is not one of its trials", id,
                                  text_of(key));
            put(placed, text_of(key), json_true());
        }
    }
    EACH_MEMBER (key, trial, get(plan, "trials"))
        if (!get(placed, key) != (get(trial, "lacks") && !get_flag(get(trial, "lacks"), "tried")))
            return fail_input(err, "it disagrees with itself on whether %.200s is tried", key);
    return 0;
}

/* The gate notices a kind of control that is missing, but not one of several. */
static int check_controls(const json_t *plan, const struct release *release, struct error *err)
{
    json_auto_t *present = json_object();
    EACH (control, get(plan, "controls")) {
        const char *payload = get_text(control, "payload");
        const json_t *trial = get(get(plan, "trials"), get_text(control, "trial"));
        AUTO_FREE char *name =
            text_format("%s:%s:%s", get_text(control, "kind"), get_text(control, "proof"), payload);
        put(present, name, json_true());
        if (!is(control, "kind", "liveness") &&
            (!is(trial, "profile", get_text(control, "profile")) || get_number(trial, "repeat") ||
             (*payload && !is(trial, "payload", payload))))
            return fail_input(err, "the control %.200s points at another's trial",
                              get_text(control, "id"));
    }
    for (size_t i = 0; i < release->control_count; i++) {
        const struct released_control *due = &release->controls[i];
        AUTO_FREE char *name = text_format("%s:%s:%s", due->kind, due->proof, due->payload);
        if (has_text(get(plan, "proofs"), due->proof) && !get(present, name))
            return fail_input(err, "it lacks the control %s", name);
    }
    return 0;
}

int audit_plan(const json_t *plan, const struct release *release, struct error *err)
{
    EACH_MEMBER (key, trial, get(plan, "trials"))
        if (check_trial(plan, key, trial, err) < 0)
            return -1;
    return check_grid(plan, err) < 0 || check_batches(plan, err) < 0
               ? -1
               : check_controls(plan, release, err);
}
