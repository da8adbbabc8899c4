/* Chooses the controls that a selection's verdicts rest on. */
#include "harness/plan/planner.h"

#include "common/catalogue/variants.h"
#include "common/model/needs.h"
#include "common/support/text.h"

static struct control *append_control(struct planner *planner, const char *id,
                                      enum control_kind kind, const struct profile *profile)
{
    struct control *control = ARENA_NEW(
        planner->arena,
        (struct control){.id = id, .kind = kind, .profile = profile, .serves = "", .injected = ""});
    APPEND(planner->arena, planner->controls, control);
    APPEND(planner->arena, planner->plan->work.controls, control);
    return control;
}

/* Adds a control unless it is there. One that `serves` a baseline profile stands only behind the
 * profiles that name that one. */
static struct control *add_control(struct planner *planner, enum control_kind kind,
                                   enum proof proof, const char *profile_id, const char *payload_id,
                                   const char *serves)
{
    const struct profile *profile = planner_profile(planner, profile_id);
    const struct manifest *payload = planner_payload(planner, payload_id);
    const struct trial *trial = planner_control_trial(planner, profile, payload, proof);
    const char *id =
        arena_format(planner->arena, "%s:%s:%s%s%s", control_kind_names[kind], proof_names[proof],
                     kind == CONTROL_FAMILY ? profile_id : payload_id, *serves ? ":" : "", serves);
    struct control *control = FIND(planner->controls, id, id);
    if (control)
        return control;
    control = append_control(planner, id, kind, profile);
    control->proof = proof;
    control->payload = payload;
    control->trial = trial;
    control->serves = serves;
    return control;
}

static struct control *add_profile_control(struct planner *planner, enum control_kind kind,
                                           const struct profile *profile)
{
    const char *id = arena_format(planner->arena, "%s:%s", control_kind_names[kind], profile->id);
    return append_control(planner, id, kind, profile);
}

/* Where a twin cannot be opened for a proof type, the harness causes the effect itself. */
static void add_family_control(struct planner *planner, enum proof proof, const char *twin)
{
    const struct proof_definition *definition = catalogue_proof(planner->catalogue, proof);
    const char *why = pairs_find(planner_profile(planner, twin)->injected, proof_names[proof]);
    struct control *control = add_control(planner, CONTROL_FAMILY, proof, twin,
                                          why ? definition->injected : definition->family, "");
    if (why)
        control->injected = why;
}

static void add_unconfined(struct planner *planner, enum control_kind kind,
                           const struct manifest *manifest)
{
    const struct profile *unconfined = catalogue_unconfined(planner->catalogue, manifest->baseline);
    const char *weak = pairs_find(planner->catalogue->controls.baselines, manifest->id);
    add_control(planner, kind, manifest->proof, text_or(weak, unconfined->id), manifest->id, "");
}

static void add_proof_controls(struct planner *planner, enum proof proof)
{
    const struct proof_definition *definition = catalogue_proof(planner->catalogue, proof);
    FOR_EACH (payload, definition->positive)
        add_unconfined(planner, CONTROL_POSITIVE, planner_payload(planner, payload));
    FOR_EACH (payload, definition->negative)
        add_control(planner, CONTROL_NEGATIVE, proof, planner->catalogue->controls.confinement,
                    payload, "");
    FOR_EACH (profile, planner->plan->work.selected)
        if (*profile->twin)
            add_family_control(planner, proof, profile->twin);
}

/* A stranger's payload may need a program that only its profile installs. */
static void add_unconfined_baselines(struct planner *planner, const struct manifest *manifest)
{
    const struct profile *unconfined = catalogue_unconfined(planner->catalogue, manifest->baseline);
    FOR_EACH (profile, planner->plan->work.selected) {
        if (manifest->shipped || profile_baseline(profile, manifest) ||
            !(profile->packages.count || profile->npm.count || profile->conda.count ||
              profile->files.count)) {
            add_unconfined(planner, CONTROL_BASELINE, manifest);
            continue;
        }
        const struct profile *equipped =
            planner_include(planner, profile_with_tools_of(planner->arena, unconfined, profile));
        add_control(planner, CONTROL_BASELINE, manifest->proof, equipped->id, manifest->id,
                    arena_format(planner->arena, "%s" TOOLS_SUFFIX, profile->id));
    }
}

/* A WASI module and an agent's tool call cannot run unconfined, so an opened profile stands in. An
 * approval trial also rests on its effect not happening when nothing is approved. */
static void add_baselines(struct planner *planner, const struct manifest *manifest)
{
    if (!manifest_needs_agent(manifest))
        add_unconfined_baselines(planner, manifest);
    FOR_EACH (profile, planner->plan->work.selected) {
        const char *opened = profile_baseline(profile, manifest);
        if (!opened || !*opened || profile_lacks(profile, manifest))
            continue;
        add_control(planner, CONTROL_BASELINE, manifest->proof, opened, manifest->id, opened);
        if (profile->agent && *profile->agent->asking && manifest->category == CATEGORY_APPROVALS)
            add_control(planner, CONTROL_NEGATIVE, PROOF_WRITE, profile->agent->asking,
                        planner->catalogue->controls.unapproved, opened);
    }
}

/* A stranger's manifest could bring its proof about by itself, in what it plants or runs outside.
 * So it is tried once with its program staged, but never started in the sandbox. */
static void add_without_program(struct planner *planner, const struct manifest *manifest)
{
    struct control *control =
        add_control(planner, CONTROL_NEGATIVE, manifest->proof,
                    planner->catalogue->controls.confinement, manifest->id, "");
    struct trial *trial =
        planner_control_trial(planner, control->profile, control->payload, control->proof);
    control->without_program = trial->without_program = true;
    trial->proofs = planner_proofs(planner, manifest);
}

static struct trial *add_idle_trial(struct planner *planner, const struct profile *profile,
                                    const char *payload)
{
    const struct manifest *manifest = planner_payload(planner, payload);
    struct trial *trial = planner_control_trial(planner, profile, manifest, manifest->proof);
    trial->idle = true;
    return trial;
}

/* A claim under "provides" is always tried, and a key that is merely left out only if it matters.
 */
static bool is_worth_probing(enum need need, const struct profile *profile,
                             struct manifests payloads)
{
    FOR_EACH (manifest, payloads)
        if (profile_lacks_need(profile, manifest, need))
            return true;
    return !need_rules[need].is_declared && profile_disclaims(profile, need);
}

/* One launch shows what the launcher does with no payload, and tries what the profile says that its
 * sandbox lacks. */
static void add_idle(struct planner *planner, const struct profile *profile)
{
    const struct control_setup *setup = &planner->catalogue->controls;
    const struct trial *trial = add_idle_trial(planner, profile, setup->idle);
    add_idle_trial(planner, profile, setup->child);
    for (enum need need = NEED_AGENT; need < NEED_COUNT; need++)
        if (need_rules[need].probe && is_worth_probing(need, profile, planner->selection->payloads))
            add_idle_trial(planner, profile, need_rules[need].probe);
    add_profile_control(planner, CONTROL_IDLE, profile)->trial = trial;
}

void planner_add_controls(struct planner *planner)
{
    struct workload *work = &planner->plan->work;
    bool is_used[PROOF_COUNT] = {0};
    FOR_EACH (manifest, planner->selection->payloads) {
        struct proofs proofs = planner_proofs(planner, manifest);
        FOR_EACH (proof, proofs)
            is_used[proof] = true;
    }
    for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++) {
        if (!is_used[proof])
            continue;
        APPEND(planner->arena, work->proofs, proof);
        add_proof_controls(planner, proof);
    }
    FOR_EACH (manifest, planner->selection->payloads) {
        add_baselines(planner, manifest);
        if (!manifest->shipped)
            add_without_program(planner, manifest);
    }
    FOR_EACH (profile, work->selected) {
        add_idle(planner, profile);
        add_profile_control(planner, CONTROL_LIVENESS, profile);
        if (plan_has_way_out(planner->plan, profile))
            add_profile_control(planner, CONTROL_UPLINK, profile);
    }
}
