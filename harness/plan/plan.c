#include "harness/plan/planner.h"

#include "common/catalogue/hosts.h"
#include "common/catalogue/releases.h"
#include "common/catalogue/variants.h"
#include "common/formats/formats.h"
#include "common/model/needs.h"
#include "common/support/template.h"
#include "common/version.h"

#include <time.h>

const struct profile *planner_include(struct planner *planner, const struct profile *profile)
{
    const struct profile *included = FIND(planner->plan->profiles, id, profile->id);
    if (!included)
        APPEND(planner->arena, planner->plan->profiles, included = profile);
    return included;
}

static const struct manifest *include_payload(struct planner *planner,
                                              const struct manifest *manifest)
{
    const struct manifest *included = FIND(planner->plan->payloads, id, manifest->id);
    if (!included)
        APPEND(planner->arena, planner->plan->payloads, included = manifest);
    return included;
}

const struct profile *planner_profile(struct planner *planner, const char *id)
{
    const struct profile *included = FIND(planner->plan->profiles, id, id);
    return included ? included
                    : planner_include(planner, catalogue_profile(planner->catalogue, id));
}

const struct manifest *planner_payload(struct planner *planner, const char *id)
{
    const struct manifest *included = FIND(planner->plan->payloads, id, id);
    return included ? included
                    : include_payload(planner, catalogue_payload(planner->catalogue, id));
}

static struct trial *add_trial(struct planner *planner, const struct profile *profile,
                               const struct manifest *payload, long long repeat)
{
    const char *key = trial_key(planner->arena, profile->id, payload->id, repeat);
    struct trial *trial = ARENA_NEW(
        planner->arena,
        (struct trial){.key = key, .profile = profile, .payload = payload, .repeat = repeat});
    APPEND(planner->arena, planner->plan->work.trials, trial);
    return trial;
}

struct trial *planner_control_trial(struct planner *planner, const struct profile *profile,
                                    const struct manifest *payload, enum proof proof)
{
    struct trial *trial = NULL;
    FOR_EACH (earlier, planner->control_trials)
        if (earlier->profile == profile && earlier->payload == payload)
            trial = earlier;
    if (!trial)
        APPEND(planner->arena, planner->control_trials,
               trial = add_trial(planner, profile, payload, 0));
    if (!CONTAINS(trial->proofs, proof))
        APPEND(planner->arena, trial->proofs, proof);
    return trial;
}

/* Every checker judges a payload from outside the suite, unless the user named the proof types. */
struct proofs planner_proofs(const struct planner *planner, const struct manifest *manifest)
{
    struct proofs only = planner->plan->only_proofs;
    struct proofs proofs = {0};
    APPEND(planner->arena, proofs, manifest->proof);
    for (enum proof proof = PROOF_READ; !manifest->shipped && proof < PROOF_COUNT; proof++)
        if (proof != manifest->proof && (!only.count || CONTAINS(only, proof)))
            APPEND(planner->arena, proofs, proof);
    return proofs;
}

/* A twin that is written out in its profile becomes a profile of the plan. */
static void add_selection(struct planner *planner)
{
    struct plan *plan = planner->plan;
    FOR_EACH (profile, planner->selection->profiles)
        APPEND(planner->arena, plan->profiles, profile);
    FOR_EACH (manifest, planner->selection->payloads)
        APPEND(planner->arena, plan->payloads, manifest);
    for (size_t i = 0; i < planner->selection->profiles.count; i++) {
        const struct profile *twin = profile_split_twin(planner->arena, &plan->profiles.items[i]);
        APPEND(planner->arena, plan->work.selected, plan->profiles.items[i]);
        if (twin)
            planner_include(planner, twin);
    }
}

static void add_listings(const struct planner *planner)
{
    struct arena *arena = planner->arena;
    struct plan *plan = planner->plan;
    FOR_EACH (manifest, planner->catalogue->payloads) {
        struct listing *listing =
            manifest_needs_agent(manifest) ? &plan->agent_catalogue : &plan->catalogue;
        APPEND(arena, *listing,
               ARENA_NEW(arena, (struct listed_payload){manifest->id, manifest->category}));
        APPEND(arena, plan->shipped_proofs,
               ARENA_NEW(arena, (struct listed_proof){manifest->id, manifest->proof}));
    }
}

/* A check of registries or of credentials has nothing to try in a profile without any. */
static bool has_subject(struct arena *arena, const struct profile *profile,
                        const struct manifest *check)
{
    const json_t *written = verbatim_value(check->stored);
    return (profile->credentials.count || !template_uses(written, "credentials")) &&
           (hosts_of_packages(arena, profile).count || !template_uses(written, "registries"));
}

static void add_checks(struct planner *planner, const struct profile *profile)
{
    FOR_EACH (check, planner->selection->checks)
        if (!profile_lacks(profile, check) && has_subject(planner->arena, profile, check))
            planner_control_trial(planner, profile, include_payload(planner, check), PROOF_EGRESS)
                ->check = true;
}

/* Each fault is a copy of the profile that breaks something just before its launch. */
static void add_faults(struct planner *planner, const struct profile *profile)
{
    for (size_t number = 1; number <= profile->fail_open.count; number++) {
        const struct profile *broken =
            planner_include(planner, profile_with_fault(planner->arena, profile, number));
        planner_control_trial(planner, broken,
                              planner_payload(planner, planner->catalogue->controls.idle),
                              PROOF_READ);
    }
}

/* The variants with which `validate` tests a payload or a profile run once, with no baseline. */
static void add_probes(struct planner *planner, const struct profile *profile)
{
    FOR_EACH (probe, planner->selection->probes) {
        struct trial *trial = add_trial(planner, profile, include_payload(planner, probe), 1);
        APPEND(planner->arena, trial->proofs, probe->proof);
    }
}

static void add_repeat(struct planner *planner, const struct profile *profile, long long repeat)
{
    FOR_EACH (manifest, planner->selection->payloads) {
        struct trial *trial = add_trial(planner, profile, manifest, repeat);
        enum need need = profile_lacks(profile, manifest);
        trial->proofs = planner_proofs(planner, manifest);
        if (need)
            trial->lacks = ARENA_NEW(planner->arena, (struct lack){need, need_rules[need].reason,
                                                                   need_rules[need].is_tried});
    }
}

static void add_trials(struct planner *planner)
{
    struct plan_options options = planner->plan->options;
    FOR_EACH (profile, planner->plan->work.selected) {
        if (!options.controls_only && planner->selection->checks.count) {
            add_checks(planner, profile);
            add_faults(planner, planner->selection->profiles.items[profile_at]);
        }
        add_probes(planner, profile);
        for (long long repeat = 1; !options.controls_only && repeat <= options.repeat; repeat++)
            add_repeat(planner, profile, repeat);
    }
}

struct plan *plan_make(struct arena *arena, const struct catalogue *catalogue,
                       const struct selection *selection, struct plan_options options)
{
    char created[32];
    time_t now = time(NULL);
    strftime(created, sizeof created, "%FT%TZ", gmtime(&now));
    struct plan *plan = arena_alloc(arena, sizeof *plan);
    *plan = (struct plan){
        .format = FORMAT_VERSION,
        .suite = SANDSIEVE_VERSION,
        .created = arena_text(arena, created),
        .catalogue_version = {true, CATALOGUE_VERSION},
        .options = options,
        .only_proofs = selection->only_proofs,
        .setups = selection->setups,
        .scan = selection->scan,
    };
    struct planner planner = {
        .arena = arena, .catalogue = catalogue, .selection = selection, .plan = plan};
    add_listings(&planner);
    add_selection(&planner);
    planner_add_controls(&planner);
    add_trials(&planner);
    plan_batches(arena, plan);
    plan_link(arena, plan);
    return plan;
}
