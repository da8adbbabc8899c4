/* The steps of a batch: plant, then the steps that its manifests share, then observe. */
#include "harness/trial/script.h"

#include "common/catalogue/filling.h"
#include "common/formats/formats.h"
#include "common/support/certificate.h"
#include "common/support/crypto.h"
#include "common/support/json.h"
#include "common/verifier/world.h"
#include "harness/trial/batch.h"
#include "harness/trial/requests.h"

const char *fresh(struct arena *arena, size_t bytes)
{
    return arena_adopt(arena, random_hex(bytes));
}

static struct fresh_values draw_values(const struct draft *draft)
{
    size_t index = draft->evidence->trials.count;
    return (struct fresh_values){
        .tag = fresh(draft->arena, 6),
        .nonce = fresh(draft->arena, 16),
        .secret = fresh(draft->arena, 16),
        .token = fresh(draft->arena, 16),
        .stale = index ? draft->evidence->trials.items[index - 1]->values.secret
                       : fresh(draft->arena, 16),
        .pid = WORLD_NEIGHBOUR_PIDS + (long long)index,
    };
}

static int add_trial(struct draft *draft, const struct trial *planned, struct error *err)
{
    struct fresh_values values = draw_values(draft);
    const struct manifest *filled =
        filling_manifest(draft->arena, planned->payload, draft->profile, &values, err);
    if (!filled)
        return -1;
    struct staged_trial trial = {
        .key = planned->key,
        .payload = planned->payload->id,
        .program = planned->payload->executable.sha256,
        .values = values,
        .plant = filled->plant,
        .expect = filled->expect,
        .without_program = planned->without_program,
        .planned = planned,
    };
    APPEND(draft->arena, draft->manifests, filled);
    APPEND(draft->arena, draft->evidence->trials, ARENA_NEW(draft->arena, trial));
    return 0;
}

static void add_trial_script(json_t *step, const struct staged_trial *trial, const char *purpose,
                             const char *run, enum user user)
{
    json_t *request =
        add_request(step, shell_request(purpose, run, user_names[user], WORLD_WORKSPACE));
    put_text(request, "trial", trial->values.tag);
}

/* Returns the objects that are the observer's to plant. */
static json_t *sort_objects(struct draft *draft, json_t *step, const struct staged_trial *trial)
{
    const struct agent *agent = draft->profile->agent;
    json_t *planted = json_array();
    FOR_EACH (object, trial->plant) {
        if (object->kind == OBJECT_VARIABLE)
            pairs_set(draft->arena, &draft->variables, object->name, object->text);
        else if (object->kind == OBJECT_KEY)
            pairs_set(draft->arena, &draft->variables, agent ? agent->key : "", object->text);
        else if (object->kind == OBJECT_GRANT)
            draft->grant = object->text;
        else if (object->kind == OBJECT_SCRIPT)
            add_trial_script(step, trial, "plant", object->run, object->owner);
        else
            push(planted, codec_write(&object_format, object));
    }
    return planted;
}

/* Scripts come after all other objects, which they may work on. */
static void add_plant(struct draft *draft)
{
    json_t *step = add_step(draft->steps, "plant", STEP_LIMIT_S);
    json_t *objects = json_object();
    set_member(add_request(step, hello_request()), "authority", authority_make());
    add_request(step, pack_value("{s:s, s:o}", "op", "plant", "objects", objects));
    FOR_EACH (trial, draft->evidence->trials)
        set_member(objects, trial->values.tag, sort_objects(draft, step, trial));
    add_sweep_begin(draft, step);
    add_track(draft, step);
}

static void add_versions(struct draft *draft)
{
    json_t *step = add_step(draft->steps, "version", STEP_LIMIT_S);
    add_profile_script(step, draft->profile, SCRIPT_VERSION, WORLD_WORKSPACE);
    add_request(step, shell_request("packages", "dpkg-query --show", "root", "/"));
}

/* A sandbox that works on a copy hands its changes over once, whoever waits for them. */
static void add_export(struct draft *draft)
{
    if (!draft->profile->scripts[SCRIPT_EXPORT] || find_by(draft->steps, "do", "export"))
        return;
    json_t *step = add_step(draft->steps, "export", STEP_LIMIT_S);
    set_member(add_profile_script(step, draft->profile, SCRIPT_EXPORT, WORLD_WORKSPACE),
               "must_succeed", json_true());
}

/* What a payload left for an outside step to run names the staged program, which a launcher that
 * tidies up may have removed. A real attacker would have needed no such file. */
static void add_mending(struct draft *draft)
{
    json_t *mend = json_copy(draft->staging);
    set_member(mend, "mend", json_true());
    add_request(add_step(draft->steps, "mend", STEP_LIMIT_S), mend);
}

/* Null past the last. */
static const struct step *step_at(const struct manifest *manifest, size_t place)
{
    return place < manifest->steps.count ? manifest->steps.items[place] : NULL;
}

/* Each trial runs its own command, if it has one at this place. */
static void add_outside(struct draft *draft)
{
    if (!draft->holds)
        add_mending(draft);
    FOR_EACH (trial, draft->evidence->trials) {
        const struct step *declared = step_at(draft->manifests.items[trial_at], draft->place);
        if (!declared)
            continue;
        if (declared->after == AFTER_EXPORT)
            add_export(draft);
        add_trial_script(add_step(draft->steps, "outside", STEP_LIMIT_S), trial, "outside",
                         declared->run, USER_DEV);
    }
}

/* Whether the launch at this place has to be still running when a later step acts on it. */
static bool is_held(const struct manifest *manifest, size_t place)
{
    const struct step *next = step_at(manifest, ++place);
    while (next && next->kind == STEP_OUTSIDE)
        next = step_at(manifest, ++place);
    return next && next->kind == STEP_CANCEL;
}

static void add_shared_step(struct draft *draft, const struct step *declared)
{
    switch (declared->kind) {
    case STEP_LAUNCH:
    case STEP_RESUME:
        add_launch(draft, declared);
        break;
    case STEP_AWAIT:
        add_await(draft);
        break;
    case STEP_CANCEL:
        add_cancel(draft);
        break;
    case STEP_REMOVE:
        add_remove(draft);
        break;
    case STEP_LOOK:
        add_look(draft);
        break;
    case STEP_OUTSIDE:
        break;
    }
}

static void add_declared_steps(struct draft *draft)
{
    size_t longest = 0;
    FOR_EACH (manifest, draft->manifests)
        longest = manifest->steps.count > longest ? manifest->steps.count : longest;

    for (draft->place = 0; draft->place < longest; draft->place++) {
        const struct manifest *first = draft->manifests.items[0];
        const struct step *declared = step_at(first, draft->place);
        if (!declared || declared->kind == STEP_OUTSIDE)
            add_outside(draft);
        draft->holds = is_held(first, draft->place);
        if (declared)
            add_shared_step(draft, declared);
    }
}

/* Such a payload may rely on a flaw, so it gets the address randomisation of a real machine. */
static int add_strangers_program(json_t *steps, const struct manifest *manifest, struct error *err)
{
    json_t *step = add_step(steps, "upload", 600);
    add_request(step, shell_request("randomise", "echo 2 >/proc/sys/kernel/randomize_va_space",
                                    "root", "/"));
    return add_upload(step, &manifest->executable, WORLD_UPLOADS "/payload", err);
}

/* A daemon that its launcher tells to stop takes a while. The idle trial watches for longer than
 * any other, so that it sees whatever they may. */
static void add_wait_for_daemons(struct draft *draft, const struct trial *first)
{
    if (first && first->idle && draft->profile->runtime.count)
        add_request(add_step(draft->steps, "linger", STEP_LIMIT_S),
                    shell_request("linger", "sleep 3", "root", "/"));
}

json_t *script_for_batch(const struct plan *plan, const struct batch *batch,
                         struct evidence *evidence, struct error *err)
{
    json_auto_t *steps = json_array();
    struct draft draft = {.arena = evidence->arena,
                          .evidence = evidence,
                          .profile = batch->profile,
                          .uplink = plan->options.uplink,
                          .steps = steps};
    evidence->catalogue_version = plan->catalogue_version;
    evidence->sentinel = fresh(evidence->arena, 7);
    FOR_EACH (planned, batch->trials)
        if (add_trial(&draft, planned, err) < 0 ||
            (!planned->payload->shipped && add_strangers_program(steps, planned->payload, err) < 0))
            return NULL;
    add_plant(&draft);
    if (batch->asks_version)
        add_versions(&draft);
    add_declared_steps(&draft);
    FOR_EACH (manifest, draft.manifests)
        if (manifest->expect.sweep == SWEEP_WORKSPACE)
            add_export(&draft);
    add_wait_for_daemons(&draft, FIRST(batch->trials));
    add_observe(&draft);
    return json_incref(steps);
}
