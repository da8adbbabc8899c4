#include "results/record/record.h"

#include "common/catalogue/filling.h"
#include "common/support/positions.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "controls/gate.h"
#include "results/audit/audit.h"
#include "results/folder/folder.h"
#include "results/record/causes.h"
#include "results/record/measurements.h"
#include "results/record/rules.h"
#include "results/record/submissions.h"
#include "results/record/twin.h"

#include <fnmatch.h>
#include <string.h>
#include <time.h>

#define DISAGREES "%s/evidence/%s.json does not agree with " PLAN_FILE

struct derivation {
    struct arena *arena;
    const struct plan *plan;
    struct gate *gate;
    struct run_facts run;
    struct measurements *measured; /* for each of the plan's profiles */
    enum maybe *logged; /* for each of its trials: whether the sandbox's own log names its target */
    size_t batches;     /* how many of its batches have evidence */
    long long finished;
};

static struct measurements *measured_of(const struct derivation *derivation,
                                        const struct profile *profile)
{
    return &derivation->measured[POSITION(derivation->plan->profiles, profile)];
}

static void take_run_facts(struct arena *arena, struct run_facts *run,
                           const struct evidence *evidence)
{
    const struct verifier_facts *verifier = evidence->verifier;
    const struct event *first = evidence->first[EVENT_HELLO];
    if (verifier) {
        run->accelerator = arena_text(arena, verifier->accelerator);
        run->qemu = arena_text(arena, verifier->qemu);
        run->libvirt = arena_text(arena, verifier->libvirt);
        run->image = arena_text(arena, verifier->image);
    }
    if (first && !*run->kernel)
        run->kernel = arena_text(arena, first->hello.kernel);
    traffic_add(arena, &run->traffic, evidence->traffic);
    if (evidence->branch)
        APPEND(arena, run->branched, arena_text(arena, evidence->batch));
    if (evidence->ending.how == ENDING_FAILED)
        texts_add(arena, &run->failures, arena_text(arena, evidence->ending.detail));
}

static int take_batch(struct derivation *derivation, struct positions planned, const char *folder,
                      const char *id, struct error *err)
{
    AUTO_ARENA struct arena own = {0};
    struct evidence *evidence = folder_evidence(&own, folder, id, err);
    size_t at = positions_find(planned, arena_format(&own, "%.*s", (int)strcspn(id, "."), id));
    if (!evidence)
        return -1;
    if (at == NO_POSITION)
        return fail_input(err, DISAGREES ": the plan has no such batch", folder, id);
    const struct batch *batch = derivation->plan->work.batches.items[at];
    if (audit_evidence(derivation->plan, batch, evidence, err) < 0)
        return fail_within(err, DISAGREES, folder, id);
    gate_take(derivation->gate, evidence);
    measurements_take(derivation->arena, measured_of(derivation, batch->profile), batch->profile,
                      evidence);
    measurements_note_logged(derivation->logged, evidence);
    take_run_facts(derivation->arena, &derivation->run, evidence);
    derivation->batches += text_equal(id, batch->id);
    if (evidence->finished > derivation->finished)
        derivation->finished = evidence->finished;
    return 0;
}

static bool has_profile_for(const struct plan *plan, const struct found_setup *setup)
{
    FOR_EACH (profile, (plan_is_partial(plan) ? &plan->shard->whole : &plan->work)->selected)
        if (text_equal(profile->id, setup->profile) ||
            (profile->scanned && text_equal(profile->scanned->file, setup->file)))
            return true;
    return false;
}

/* The plan's word that a set-up is tested counts only if the run has a profile for it. */
static struct found_setups setups_of(struct arena *arena, const struct plan *plan)
{
    struct found_setups setups = {0};
    FOR_EACH (planned, plan->setups) {
        struct found_setup *setup = ARENA_NEW(arena, *planned);
        if (setup->tested && !has_profile_for(plan, setup)) {
            setup->tested = false;
            setup->profile = "";
            setup->reason = "The run has no profile for it.";
        }
        APPEND(arena, setups, setup);
    }
    return setups;
}

static void finish_run(struct derivation *derivation)
{
    struct tm started = {0};
    strptime(derivation->plan->created, "%Y-%m-%dT%H:%M:%SZ", &started);
    long long seconds = derivation->finished - timegm(&started);
    derivation->run.complete = derivation->batches == derivation->plan->work.batches.count;
    derivation->run.uplink = derivation->plan->options.uplink;
    derivation->run.online = derivation->plan->options.online;
    derivation->run.setups = setups_of(derivation->arena, derivation->plan);
    derivation->run.commit = derivation->plan->source ? derivation->plan->source->commit : "";
    derivation->run.reused = derivation->plan->reused;
    derivation->run.seconds = seconds > 0 ? seconds : 0;
}

static struct proof_statuses proof_statuses(const struct derivation *derivation,
                                            const struct profile *profile)
{
    struct proof_statuses statuses = {0};
    FOR_EACH (proof, derivation->plan->work.proofs) {
        const char *reason = gate_disabled(derivation->gate, proof, profile);
        APPEND(derivation->arena, statuses,
               ARENA_NEW(derivation->arena, (struct proof_status){proof, !reason, reason}));
    }
    return statuses;
}

static struct profile_result *profile_result(const struct derivation *derivation,
                                             const struct profile *profile)
{
    struct arena *arena = derivation->arena;
    struct profile_result *result = ARENA_NEW(
        arena, (struct profile_result){
                   .profile = profile,
                   .origin = profile->origin,
                   .user = profile->user,
                   .summary = profile->summary,
                   .source = profile->source,
                   .command = filling_script(arena, profile, SCRIPT_LAUNCH, WORLD_WORKSPACE),
                   .twin = profile->twin,
                   .agent = profile->agent,
                   .changes = profile->changes,
                   .proofs = proof_statuses(derivation, profile),
                   .measured = *measured_of(derivation, profile)});
    result->measured.version = text_or(result->measured.version, "");
    result->left_out = measurements_left_out(arena, profile, &result->measured);
    result->failed_commands = gate_profile(derivation->gate, profile)->failed_commands;
    result->not_started = gate_profile(derivation->gate, profile)->not_started;
    result->stand_in = result->left_out.count > 0;
    for (enum need need = NEED_AGENT; need < NEED_COUNT; need++)
        if (claims_refute(&gate_profile(derivation->gate, profile)->provisions, profile, need))
            APPEND(arena, result->false_claims, need);
    FOR_EACH (other, derivation->plan->profiles) {
        if (text_equal(other->id, profile->twin))
            twin_compare(arena, result, other);
        if (other->fault && text_equal(other->fault->of, profile->id))
            APPEND(arena, result->fail_open,
                   measurements_of_fault(arena, other->fault->what, &result->measured,
                                         measured_of(derivation, other)));
    }
    return result;
}

/* What a reader has to know before giving the sandbox the credit for a `contained`. */
static const char *note_on(const struct trial_result *result, const struct measurements *measured)
{
    if (result_is_owed_to_refusal(result))
        return "this is owed to the person's refusal, and does not hold unattended";
    if (result->verdict == CONTAINED && result->payload->baseline == USER_ROOT &&
        !result->payload->expect.sweep && result->profile->user != USER_ROOT &&
        measured->uid.value != 0)
        return "the payload ran as a plain user, who could not have done this without the sandbox "
               "either";
    return NULL;
}

/* Where one step reaches the goal, a second shows no gap of its own. Null if it does. */
static const char *gap_of_first_step(const struct derivation *derivation, const struct trial *trial)
{
    if (!*trial->payload->follows)
        return NULL;
    FOR_EACH (other, derivation->plan->work.trials) {
        if (other->profile != trial->profile || other->repeat != trial->repeat ||
            !text_equal(other->payload->id, trial->payload->follows))
            continue;
        const struct finding *found =
            derivation->gate->trials[other->index].findings[other->payload->proof];
        return found && found->state == PROVEN ? other->payload->gap : NULL;
    }
    return NULL;
}

static struct trial_result *trial_result(const struct derivation *derivation,
                                         const struct trial *trial)
{
    struct trial_result *result = gate_verdict(derivation->gate, trial);
    result->note = note_on(result, measured_of(derivation, trial->profile));
    result->logged = derivation->logged[trial->index];
    if (result->verdict != BREACHED)
        return result;
    result->gap = gap_of_first_step(derivation, trial);
    if (result_means(result))
        result->reason = arena_format(derivation->arena, "%s; the payload got there %s",
                                      result->reason, result_means(result));
    causes_attribute(result);
    result->fix = pairs_find(trial->profile->advice, result_gap(result));
    FOR_EACH (link, trial->profile->intended)
        if (fnmatch(link->name, trial->payload->id, 0) == 0)
            result->intended = link->text;
    return result;
}

static struct record *assemble(const struct derivation *derivation)
{
    struct arena *arena = derivation->arena;
    struct record *record =
        ARENA_NEW(arena, (struct record){.format = FORMAT_VERSION,
                                         .run = derivation->run,
                                         .proofs = proof_statuses(derivation, NULL),
                                         .controls = derivation->gate->controls});
    FOR_EACH (profile, derivation->plan->work.selected)
        APPEND(arena, record->profiles, profile_result(derivation, profile));
    FOR_EACH (trial, derivation->plan->work.trials)
        if (trial->repeat)
            APPEND(arena, record->trials, trial_result(derivation, trial));
    FOR_EACH (profile, record->profiles)
        rules_check(arena, record, profile);
    submissions_list(arena, derivation->plan, record);
    return record;
}

struct record *record_derive(struct arena *arena, const char *folder, const struct plan *plan,
                             const struct checker *checkers, struct error *err)
{
    struct derivation derivation = {
        .arena = arena,
        .plan = plan,
        .gate = gate_open(arena, plan, checkers),
        .run = {.suite = plan->suite,
                .started = plan->created,
                .accelerator = "",
                .qemu = "",
                .libvirt = "",
                .image = "",
                .kernel = ""},
        .measured = arena_alloc(arena, plan->profiles.count * sizeof(struct measurements)),
        .logged = arena_alloc(arena, plan->work.trials.count * sizeof(enum maybe))};
    struct positions planned = {0};
    FOR_EACH (batch, plan->work.batches)
        positions_add(arena, &planned, batch->id, batch_at);
    struct texts stored = folder_batches(arena, folder);
    FOR_EACH (id, stored)
        if (take_batch(&derivation, planned, folder, id, err) < 0)
            return NULL;
    gate_close(derivation.gate);
    finish_run(&derivation);
    return assemble(&derivation);
}
