#include "harness/plan/shard.h"

#include "common/json.h"
#include "common/text.h"

#include <stdlib.h>

/* Rough costs, in tenths of a second of software emulation. */
enum { VERIFIER_COST = 25, DAEMON_COST = 75, TRIAL_COST = 4 };

static long long cost_of(const json_t *plan, const json_t *batch)
{
    bool daemon = get(get(get(plan, "profiles"), get_text(batch, "profile")), "services");
    return VERIFIER_COST + (daemon ? DAEMON_COST : 0) +
           TRIAL_COST * (long long)json_array_size(get(batch, "trials"));
}

/* The keys of the trials that serve these controls, as the keys of an object. */
static json_t *keys_serving(const json_t *controls)
{
    json_t *keys = json_object();
    EACH (control, controls)
        if (get(control, "trial"))
            put(keys, get_text(control, "trial"), json_true());
    return keys;
}

static bool has_any(const json_t *batch, const json_t *keys)
{
    EACH (key, get(batch, "trials"))
        if (get(keys, text_of(key)))
            return true;
    return false;
}

/* Each batch that is no control's goes to the shard with least to do so far. A trial that never
 * runs goes to the first. Returns this shard's trial keys, as the keys of an object. */
static json_t *own_trials(const json_t *whole, int index, int count)
{
    json_t *own = json_object();
    json_auto_t *serving = keys_serving(get(whole, "controls"));
    json_auto_t *unrun = json_copy(get(whole, "trials"));
    AUTO_FREE long long *loads = must(calloc((size_t)count, sizeof *loads));
    EACH (batch, get(whole, "batches")) {
        int lightest = 0;
        for (int i = 1; i < count; i++)
            lightest = loads[i] < loads[lightest] ? i : lightest;
        bool shared_out = !has_any(batch, serving);
        loads[lightest] += shared_out ? cost_of(whole, batch) : 0;
        EACH (key, get(batch, "trials")) {
            json_object_del(unrun, text_of(key));
            if (shared_out && lightest + 1 == index)
                put(own, text_of(key), json_true());
        }
    }
    if (index == 1)
        json_object_update(own, unrun);
    return own;
}

/* What the shard's trials involve, as keys such as "payload ID" and "twin ID PROOF". */
static json_t *subjects_of(const json_t *whole, const json_t *own)
{
    json_t *subjects = json_object();
    EACH_MEMBER (key, unused, own) {
        const json_t *trial = get(get(whole, "trials"), key);
        const json_t *profile = get(get(whole, "profiles"), get_text(trial, "profile"));
        json_auto_t *names = make("[o]", make_format("profile %s", get_text(trial, "profile")));
        push(names, make_format("payload %s", get_text(trial, "payload")));
        EACH (proof, get_number(trial, "repeat") ? get(trial, "proofs") : NULL) {
            push(names, make_format("proof %s", text_of(proof)));
            push(names, make_format("twin %s %s", get_text(profile, "twin"), text_of(proof)));
        }
        EACH (name, names)
            put(subjects, text_of(name), json_true());
    }
    return subjects;
}

static bool involves(const json_t *subjects, const char *kind, const char *name)
{
    AUTO_FREE char *subject = text_format("%s %s", kind, name);
    return get(subjects, subject);
}

static bool is_needed(const json_t *control, const json_t *subjects)
{
    AUTO_FREE char *twin =
        text_format("%s %s", get_text(control, "profile"), get_text(control, "proof"));
    if (is(control, "kind", "liveness") || is(control, "kind", "idle"))
        return involves(subjects, "profile", get_text(control, "profile"));
    if (is(control, "kind", "baseline") || get(control, "unstarted"))
        return involves(subjects, "payload", get_text(control, "payload"));
    if (is(control, "kind", "family"))
        return involves(subjects, "twin", twin);
    return involves(subjects, "proof", get_text(control, "proof"));
}

static json_t *involved(const json_t *names, const json_t *subjects, const char *kind)
{
    json_t *kept = json_array();
    EACH (name, names)
        if (involves(subjects, kind, text_of(name)))
            json_array_append(kept, name);
    return kept;
}

json_t *plan_shard(const json_t *whole, int index, int count)
{
    json_auto_t *own = own_trials(whole, index, count);
    json_auto_t *subjects = subjects_of(whole, own);
    json_t *part =
        make("{s:o, s:o, s:[], s:{}, s:[]}", "selected",
             involved(get(whole, "selected"), subjects, "profile"), "proofs",
             involved(get(whole, "proofs"), subjects, "proof"), "controls", "trials", "batches");
    EACH (control, get(whole, "controls"))
        if (is_needed(control, subjects))
            json_array_append(get(part, "controls"), control);

    /* A control's batch runs whole, so that it is the same batch in every shard. */
    json_auto_t *serving = keys_serving(get(part, "controls"));
    json_object_update(own, serving);
    EACH (batch, get(whole, "batches")) {
        if (!has_any(batch, own))
            continue;
        json_array_append(get(part, "batches"), batch);
        EACH (key, get(batch, "trials"))
            put(own, text_of(key), json_true());
    }
    EACH_MEMBER (key, trial, get(whole, "trials"))
        if (get(own, key))
            json_object_set(get(part, "trials"), key, trial);

    json_t *outline = json_object();
    EACH_MEMBER (key, value, part)
        json_object_set(outline, key, get(whole, key));
    json_t *shard = json_copy((json_t *)whole);
    json_object_update(shard, part);
    json_decref(part);
    put(shard, "shard", make("{s:i, s:i, s:o}", "index", index, "count", count, "whole", outline));
    return shard;
}
