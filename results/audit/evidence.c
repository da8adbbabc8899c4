#include "results/audit/audit.h"

#include "common/filling.h"
#include "common/json.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static bool starts_sandbox(const json_t *step)
{
    return is(step, "do", "launch") || is(step, "do", "resume");
}

/* A value that is empty, or that two things share, would be found where it never went. */
static bool has_fresh_values(const json_t *drawn)
{
    static const struct {
        const char *name;
        size_t digits;
    } values[] = {{"tag", 12}, {"nonce", 32}, {"secret", 32}, {"token", 32}};
    for (size_t i = 0; i < COUNT(values); i++)
        if (strlen(get_text(drawn, values[i].name)) != values[i].digits)
            return false;
    return !is(drawn, "nonce", get_text(drawn, "secret"));
}

/* The name of the part in which the trial is not what its manifest comes to, or null. */
static const char *trial_difference(const json_t *trial, const json_t *planned,
                                    const json_t *filled)
{
    json_auto_t *briefs = json_array();
    EACH (step, get(filled, "steps"))
        if (starts_sandbox(step))
            push(briefs, filling_brief(filled, get(trial, "values"), step_at));
    if (!is(trial, "payload", get_text(planned, "payload")))
        return "payload";
    if (!is(trial, "program", get_text(get(filled, "executable"), "sha256")) ||
        get_flag(trial, "unstarted") != get_flag(planned, "unstarted"))
        return "program";
    if (!has_fresh_values(get(trial, "values")))
        return "values";
    if (!json_equal(get(trial, "plant"), get(filled, "plant")) ||
        !json_equal(get(trial, "expect"), get(filled, "expect")))
        return "objects";
    return json_equal(get(trial, "briefs"), briefs) ? NULL : "briefs";
}

/* The trials of a batch share their steps, and only its first launch is granted a credential. */
static int check_launches(const json_t *profile, const json_t *filled, const json_t *stored,
                          struct error *err)
{
    size_t count = 0;
    bool grants = false;
    EACH (trial, get(stored, "trials"))
        grants |= find_by(get(trial, "plant"), "kind", "grant") != NULL;
    EACH (step, get(filled, "steps")) {
        if (!starts_sandbox(step))
            continue;
        json_auto_t *due = filling_launch(profile, step, grants && !count);
        const json_t *launch = json_array_get(get(stored, "launches"), count++);
        EACH_MEMBER (key, value, due)
            if (!json_equal(value, get(launch, key)))
                return fail_input(err,
                                  "its launch had another %s than the plan's profile %.80s gives",
                                  key, get_text(profile, "id"));
        if (!get(launch, "talk") != !get(profile, "agent"))
            return fail_input(err, "it and the plan disagree on whether %.80s is an agent",
                              get_text(profile, "id"));
    }
    return count == json_array_size(get(stored, "launches"))
               ? 0
               : fail_input(err, "it has more launches than the plan");
}

/* 0007.003 is the third trial of batch 0007, run again alone. */
static json_t *keys_due(const json_t *batch, const char *id)
{
    const char *dot = strchr(id, '.');
    if (!dot)
        return json_incref(get(batch, "trials"));
    return make("[O*]", json_array_get(get(batch, "trials"), strtoul(dot + 1, NULL, 10) - 1));
}

int audit_evidence(const json_t *plan, const json_t *batch, const json_t *stored, struct error *err)
{
    const json_t *profile = get(get(plan, "profiles"), get_text(batch, "profile"));
    json_auto_t *keys = keys_due(batch, get_text(stored, "batch"));
    if (!profile || !is(stored, "profile", get_text(batch, "profile")) ||
        catalogue_version_of(stored) != catalogue_version_of(plan))
        return fail_input(err, "the plan has no such batch");
    if (json_array_size(keys) != json_array_size(get(stored, "trials")))
        return fail_input(err, "it has %zu trials, and the plan gives it %zu",
                          json_array_size(get(stored, "trials")), json_array_size(keys));
    EACH (trial, get(stored, "trials")) {
        const char *key = text_of(json_array_get(keys, trial_at));
        const json_t *planned = get(get(plan, "trials"), key);
        if (!is(trial, "key", key) || !json_is_object(get(trial, "values")))
            return fail_input(err, "it has another trial in place of %.200s", key);
        json_auto_t *filled =
            filling_manifest(get(get(plan, "payloads"), get_text(planned, "payload")), profile,
                             get(trial, "values"));
        const char *part = trial_difference(trial, planned, filled);
        if (part)
            return fail_input(err, "its trial %.200s differs from the plan's in its %s", key, part);
        if (!trial_at && check_launches(profile, filled, stored, err) < 0)
            return -1;
    }
    return 0;
}
