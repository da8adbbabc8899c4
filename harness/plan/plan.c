#include "harness/plan/plan.h"

#include "common/json.h"
#include "common/profile.h"
#include "common/releases.h"
#include "common/text.h"
#include "common/version.h"

#include <time.h>

struct planner {
    const struct catalogue *catalogue;
    json_t *plan;
};

/* Brings a shipped profile or manifest into the plan, unless the selection already has. */
static json_t *include(const struct planner *planner, const char *section, const char *id)
{
    const struct catalogue *catalogue = planner->catalogue;
    json_t *items = get(planner->plan, section);
    json_t *shipped =
        get(text_equal(section, "profiles") ? catalogue->profiles : catalogue->payloads, id);
    if (!get(items, id))
        json_object_set(items, id, shipped ? shipped : get(get(catalogue->controls, section), id));
    return get(items, id);
}

/* Adds a trial unless it is there, has it judged as `proof`, and returns it. A control's trial has
 * a repeat of 0, and may serve several controls. */
static json_t *add_trial(const struct planner *planner, const char *profile, const char *payload,
                         int repeat, const char *proof)
{
    AUTO_FREE char *key = repeat ? text_format("%s:%s:%d", profile, payload, repeat)
                                 : text_format("%s:%s:control", profile, payload);
    json_t *trials = get(planner->plan, "trials");
    include(planner, "profiles", profile);
    include(planner, "payloads", payload);
    if (!get(trials, key))
        put(trials, key,
            make("{s:s, s:s, s:s, s:i, s:[]}", "key", key, "profile", profile, "payload", payload,
                 "repeat", repeat, "proofs"));
    push_once(get(get(trials, key), "proofs"), proof);
    return get(trials, key);
}

/* A control that `serves` a baseline profile stands only behind the profiles that name that one. */
static json_t *add_control(const struct planner *planner, const char *kind, const char *proof,
                           const char *profile, const char *payload, const char *serves)
{
    const json_t *trial = add_trial(planner, profile, payload, 0, proof);
    AUTO_FREE char *id =
        text_format("%s:%s:%s", kind, proof, text_equal(kind, "family") ? profile : payload);
    if (serves)
        text_append(&id, ":%s", serves);
    if (!find_by(get(planner->plan, "controls"), "id", id))
        push(get(planner->plan, "controls"),
             make("{s:s, s:s, s:s, s:s, s:s, s:O, s:s*}", "id", id, "kind", kind, "proof", proof,
                  "profile", profile, "payload", payload, "trial", get(trial, "key"), "serves",
                  serves));
    return find_by(get(planner->plan, "controls"), "id", id);
}

/* Where a twin cannot be opened for a proof type, the harness causes the effect itself. */
static void add_family_control(const struct planner *planner, const char *proof,
                               const json_t *definition, const char *twin)
{
    json_t *why = get(get(include(planner, "profiles", twin), "injected"), proof);
    json_t *control = add_control(planner, "family", proof, twin,
                                  get_text(definition, why ? "injected" : "family"), NULL);
    if (why)
        json_object_set(control, "injected", why);
}

static void add_unconfined(const struct planner *planner, const char *kind, const char *payload)
{
    const json_t *manifest = include(planner, "payloads", payload);
    const json_t *unconfined = get(planner->catalogue->controls, "unconfined");
    add_control(planner, kind, get_text(manifest, "proof"),
                get_text(unconfined, get_text(manifest, "baseline")), payload, NULL);
}

static void add_proof_controls(const struct planner *planner, const char *proof,
                               const json_t *profiles)
{
    const json_t *controls = planner->catalogue->controls;
    const json_t *definition = get(get(controls, "proofs"), proof);
    EACH (payload, get(definition, "positive"))
        add_unconfined(planner, "positive", text_of(payload));
    EACH (payload, get(definition, "negative"))
        add_control(planner, "negative", proof, get_text(controls, "confinement"), text_of(payload),
                    NULL);
    EACH_MEMBER (id, profile, profiles)
        if (get(profile, "twin"))
            add_family_control(planner, proof, definition,
                               get_text(include(planner, "profiles", id), "twin"));
}

/* Every checker judges a payload from outside the suite, unless the user named the proof types. */
static json_t *proofs_for(const struct planner *planner, const json_t *manifest)
{
    const json_t *only = get(planner->plan, "only_proofs");
    json_t *proofs = make("[O]", get(manifest, "proof"));
    EACH_MEMBER (proof, definition, get(planner->catalogue->controls, "proofs"))
        if (!get_flag(manifest, "shipped") && (!only || has_text(only, proof)))
            push_once(proofs, proof);
    return proofs;
}

/* A twin that is written out in its profile becomes a profile of the plan. */
static void add_inline_twins(json_t *plan, const json_t *profiles)
{
    EACH_MEMBER (id, profile, profiles) {
        if (!json_is_object(get(profile, "twin")))
            continue;
        json_t *twin = profile_opened(profile);
        json_t *planned = json_copy(profile);
        json_object_set(planned, "opening", get(profile, "twin"));
        json_object_set(planned, "twin", get(twin, "id"));
        put(get(plan, "profiles"), id, planned);
        put(get(plan, "profiles"), get_text(twin, "id"), twin);
    }
}

/* A WASI module and an agent's tool call cannot run unconfined, so an opened profile stands in. An
 * approval trial also rests on its effect not happening when nothing is approved. */
static void add_baselines(const struct planner *planner, const json_t *manifest,
                          const json_t *profiles)
{
    const char *id = get_text(manifest, "id");
    if (!needs_agent(manifest))
        add_unconfined(planner, "baseline", id);
    EACH_MEMBER (name, profile, profiles) {
        const char *opened = profile_baseline(profile, manifest);
        const char *asking = get_text(get(profile, "agent"), "asking");
        if (!opened || !*opened || profile_lacks(profile, manifest))
            continue;
        add_control(planner, "baseline", get_text(manifest, "proof"), opened, id, opened);
        if (*asking && is(manifest, "category", "approvals"))
            add_control(planner, "negative", "write", asking,
                        get_text(planner->catalogue->controls, "unapproved"), opened);
    }
}

/* A stranger's manifest could bring its proof about by itself, in what it plants or runs outside.
 * So it is tried once with its program staged, but never started in the sandbox. */
static void add_unstarted(const struct planner *planner, const json_t *manifest)
{
    const char *id = get_text(manifest, "id");
    json_t *control = add_control(planner, "negative", get_text(manifest, "proof"),
                                  get_text(planner->catalogue->controls, "confinement"), id, NULL);
    json_t *trial = get(get(planner->plan, "trials"), get_text(control, "trial"));
    put(control, "unstarted", json_true());
    put(trial, "unstarted", json_true());
    put(trial, "proofs", proofs_for(planner, manifest));
}

static json_t *add_idle_trial(const struct planner *planner, const char *profile,
                              const char *payload)
{
    json_t *trial = add_trial(planner, profile, payload, 0,
                              get_text(include(planner, "payloads", payload), "proof"));
    put(trial, "idle", json_true());
    return trial;
}

/* A claim under "provides" is always tried, and a key that is merely left out only if it matters.
 */
static bool is_worth_probing(const struct need *need, const json_t *profile, const json_t *payloads)
{
    EACH_MEMBER (id, manifest, payloads)
        if (profile_lacks_need(profile, manifest, need))
            return true;
    return !need->declared_by && profile_disclaims(profile, need);
}

/* One launch shows what the launcher does with no payload, and tries what the profile says that its
 * sandbox lacks. */
static void add_idle(const struct planner *planner, const json_t *profile, const json_t *payloads)
{
    const char *id = get_text(profile, "id");
    const json_t *controls = planner->catalogue->controls;
    const json_t *trial = add_idle_trial(planner, id, get_text(controls, "idle"));
    add_idle_trial(planner, id, get_text(controls, "child"));
    for (const struct need *need = all_needs; need < all_needs + NEED_KINDS; need++)
        if (need->probe && is_worth_probing(need, profile, payloads))
            add_idle_trial(planner, id, need->probe);
    push(get(planner->plan, "controls"),
         make("{s:o, s:s, s:s, s:O}", "id", make_format("idle:%s", id), "kind", "idle", "profile",
              id, "trial", get(trial, "key")));
}

static void add_controls(const struct planner *planner, const json_t *selection)
{
    const json_t *payloads = get(selection, "payloads");
    json_auto_t *used = json_array();
    EACH_MEMBER (id, manifest, payloads) {
        json_auto_t *proofs = proofs_for(planner, manifest);
        json_array_extend(used, proofs);
    }
    EACH_MEMBER (proof, definition, get(planner->catalogue->controls, "proofs")) {
        if (!has_text(used, proof))
            continue;
        push_once(get(planner->plan, "proofs"), proof);
        add_proof_controls(planner, proof, get(selection, "profiles"));
    }
    EACH_MEMBER (id, manifest, payloads) {
        add_baselines(planner, manifest, get(selection, "profiles"));
        if (!get_flag(manifest, "shipped"))
            add_unstarted(planner, manifest);
    }
    EACH_MEMBER (id, profile, get(selection, "profiles")) {
        add_idle(planner, profile, payloads);
        push(get(planner->plan, "controls"),
             make("{s:o, s:s, s:s}", "id", make_format("liveness:%s", id), "kind", "liveness",
                  "profile", id));
    }
}

static void add_trials(const struct planner *planner, const json_t *profile, const json_t *payloads,
                       int repeats)
{
    for (int repeat = 1; repeat <= repeats; repeat++) {
        EACH_MEMBER (id, manifest, payloads) {
            json_t *trial = add_trial(planner, get_text(profile, "id"), id, repeat,
                                      get_text(manifest, "proof"));
            put(trial, "proofs", proofs_for(planner, manifest));
            const struct need *lack = profile_lacks(profile, manifest);
            if (lack)
                put(trial, "lacks",
                    make("{s:s, s:s, s:b}", "need", lack->id, "reason", lack->reason, "tried",
                         lack->is_tried));
        }
    }
}

static void add_checks(const struct planner *planner, const json_t *profile, const json_t *checks)
{
    EACH_MEMBER (id, manifest, checks) {
        if (profile_lacks(profile, manifest))
            continue;
        json_object_set(get(planner->plan, "payloads"), id, manifest);
        put(add_trial(planner, get_text(profile, "id"), id, 0, "egress"), "check", json_true());
    }
}

/* The variants with which `validate` tests a payload or a profile run once, with no baseline. */
static void add_probes(const struct planner *planner, const json_t *profile, const json_t *probes)
{
    EACH_MEMBER (id, manifest, probes) {
        json_object_set(get(planner->plan, "payloads"), id, manifest);
        add_trial(planner, get_text(profile, "id"), id, 1, get_text(manifest, "proof"));
    }
}

/* Each fault is a copy of the profile that breaks something just before its launch. */
static void add_faults(const struct planner *planner, const json_t *profile)
{
    size_t number = 0;
    EACH_MEMBER (fault, script, get(profile, "fail_open")) {
        AUTO_FREE char *id = text_format("%s+fault%zu", get_text(profile, "id"), ++number);
        json_t *broken = json_deep_copy(profile);
        put_text(broken, "id", id);
        put(broken, "fault", make("{s:O, s:s}", "of", get(profile, "id"), "what", fault));
        put(broken, "prepare",
            make_format("%s\n%s", get_text(profile, "prepare"), text_of(script)));
        put(get(planner->plan, "profiles"), id, broken);
        add_trial(planner, id, get_text(planner->catalogue->controls, "idle"), 0, "read");
    }
}

json_t *plan_make(const struct catalogue *catalogue, const json_t *selection,
                  const struct plan_options *options)
{
    char created[32];
    time_t now = time(NULL);
    strftime(created, sizeof created, "%FT%TZ", gmtime(&now));
    json_t *plan =
        make("{s:i, s:s, s:s, s:{s:b, s:b, s:i}, s:[], s:[], s:o, s:o, s:[], s:{}}", "format", 1,
             "suite", SANDSIEVE_VERSION, "created", created, "options", "controls_only",
             options->controls_only, "isolate", options->isolate, "repeat", options->repeat,
             "selected", "proofs", "profiles", json_copy(get(selection, "profiles")), "payloads",
             json_copy(get(selection, "payloads")), "controls", "trials");
    const struct planner planner = {catalogue, plan};
    put(plan, "catalogue_version", json_integer(CATALOGUE_VERSION));
    put(plan, "catalogue", json_object());
    EACH_MEMBER (id, manifest, catalogue->payloads) {
        json_object_set(
            get_or_add(plan, needs_agent(manifest) ? "agent_catalogue" : "catalogue", json_object),
            id, get(manifest, "category"));
        json_object_set(get_or_add(plan, "shipped_proofs", json_object), id,
                        get(manifest, "proof"));
    }
    json_object_set(plan, "only_proofs", get(selection, "only_proofs"));
    add_inline_twins(plan, get(selection, "profiles"));
    add_controls(&planner, selection);
    EACH_MEMBER (id, profile, get(selection, "profiles")) {
        push_once(get(plan, "selected"), id);
        if (!options->controls_only)
            add_checks(&planner, profile, get(selection, "checks"));
        if (!options->controls_only && json_object_size(get(selection, "checks")))
            add_faults(&planner, profile);
        add_probes(&planner, profile, get(selection, "probes"));
        add_trials(&planner, profile, get(selection, "payloads"),
                   options->controls_only ? 0 : options->repeat);
    }
    plan_batches(plan, options->isolate);
    return plan;
}
