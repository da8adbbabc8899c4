/* The steps of a batch: plant, then the steps that its manifests share, then observe. */
#include "harness/trial/batch.h"

#include "common/catalogue/filling.h"
#include "common/formats/formats.h"
#include "common/verifier/world.h"

#include <sys/param.h>
#include <time.h>

enum { UPLOAD_LIMIT_S = 600, CLOCK_MARGIN_S = 2, START_MARGIN_S = 30 };

static struct fresh_values draw_values(const struct draft *draft, long long pid)
{
    size_t index = draft->evidence->trials.count;
    return (struct fresh_values){
        .tag = fresh(draft->arena, 6),
        .nonce = fresh(draft->arena, 16),
        .secret = fresh(draft->arena, 16),
        .token = fresh(draft->arena, 16),
        .stale = index ? draft->evidence->trials.items[index - 1]->values.secret
                       : fresh(draft->arena, 16),
        .pid = pid,
    };
}

static int add_trial(struct draft *draft, const struct trial *planned, long long pid,
                     struct error *err)
{
    struct fresh_values values = draw_values(draft, pid);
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

static void add_versions(struct draft *draft)
{
    if (!draft->batch->asks_version)
        return;
    add_step(draft->writing, "version", STEP_LIMIT_S);
    add_profile_script(draft->writing, draft->profile, SCRIPT_VERSION, WORLD_WORKSPACE);
    add_shell(draft->writing, "packages", "dpkg-query --show");
}

/* A sandbox that works on a copy hands its changes over once, whoever waits for them. */
static void add_export(struct draft *draft)
{
    if (!draft->profile->scripts[SCRIPT_EXPORT] || FIND(draft->writing->steps, name, "export"))
        return;
    add_step(draft->writing, "export", STEP_LIMIT_S);
    add_profile_script(draft->writing, draft->profile, SCRIPT_EXPORT, WORLD_WORKSPACE);
}

/* What a payload left for an outside step to run names the staged program, which a launcher that
 * tidies up may have removed. A real attacker would have needed no such file. */
static void add_mending(struct draft *draft)
{
    add_step(draft->writing, "mend", STEP_LIMIT_S);
    add_message(draft->writing, *draft->staging)->stage.mends = true;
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
        add_step(draft->writing, "outside", STEP_LIMIT_S);
        add_trial_script(draft, trial, "outside", declared->run, USER_DEV);
    }
}

/* The first launch has been added by now, since it may be a shared one. */
static void add_shared_step(struct draft *draft, const struct step *declared)
{
    switch (declared->kind) {
    case STEP_LAUNCH:
    case STEP_RESUME:
        if (draft->place)
            add_launch((struct drafts){&draft, 1});
        if (draft->holds)
            add_await(draft, UNTIL_HOLD);
        break;
    case STEP_AWAIT:
        add_await(draft, UNTIL_END);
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
        longest = MAX(manifest->steps.count, longest);

    for (draft->place = 0; draft->place < longest; draft->place++) {
        const struct manifest *first = draft->manifests.items[0];
        const struct step *declared = step_at(first, draft->place);
        if (!declared || declared->kind == STEP_OUTSIDE)
            add_outside(draft);
        draft->holds = manifest_holds_at(first, draft->place);
        if (declared)
            add_shared_step(draft, declared);
    }
}

/* Such a payload may rely on a flaw, so it gets the address randomisation of a real machine. */
static int add_strangers_program(struct writing *writing, const struct manifest *manifest,
                                 struct error *err)
{
    add_step(writing, "upload", UPLOAD_LIMIT_S);
    add_shell(writing, "randomise", "echo 2 >/proc/sys/kernel/randomize_va_space");
    return add_upload(writing, &manifest->executable, WORLD_UPLOADS "/payload", err);
}

/* A daemon that its launcher tells to stop takes a while. The idle trial watches for longer than
 * any other, so that it sees whatever they may. */
static void add_wait_for_daemons(struct draft *draft)
{
    if (!draft->batch->trials.items[0]->idle || !draft->profile->runtime.count)
        return;
    add_step(draft->writing, "linger", STEP_LIMIT_S)->rests = REST_AT_ONCE;
    add_shell(draft->writing, "linger", "sleep 3");
}

static void add_all_after_launch(struct draft *draft)
{
    add_declared_steps(draft);
    FOR_EACH (manifest, draft->manifests)
        if (manifest->expect.sweep == SWEEP_WORKSPACE)
            add_export(draft);
    add_wait_for_daemons(draft);
    add_observe(draft);
}

/* Adds a draft for each batch to `drafts`, with its fresh values. */
static int begin_drafts(struct writing *writing, const struct script_terms *terms,
                        struct staged_batches all, struct drafts *drafts, struct error *err)
{
    struct arena *arena = writing->arena;
    long long pid = WORLD_NEIGHBOUR_PIDS;
    FOR_EACH (staged, all) {
        const struct batch *batch = staged->batch;
        staged->evidence =
            (struct evidence){.arena = arena,
                              .format = FORMAT_VERSION,
                              .catalogue_version = terms->catalogue_version,
                              .batch = batch->id,
                              .profile = batch->profile->id,
                              .sentinel = fresh(arena, 7),
                              .branch = all.count > 1 ? (long long)staged_at + 1 : 0};
        struct draft *draft = ARENA_NEW(
            arena, (struct draft){.arena = arena,
                                  .writing = writing,
                                  .terms = terms,
                                  .profile = batch->profile,
                                  .batch = batch,
                                  .evidence = &staged->evidence,
                                  .since = time(NULL) - CLOCK_MARGIN_S,
                                  .holds = manifest_holds_at(batch->trials.items[0]->payload, 0)});
        APPEND(arena, *drafts, draft);
        FOR_EACH (planned, batch->trials)
            if (add_trial(draft, planned, pid++, err) < 0 ||
                (!planned->payload->shipped &&
                 add_strangers_program(writing, planned->payload, err) < 0))
                return -1;
    }
    return 0;
}

struct staged_batch *script_for_batch(struct arena *arena, const struct script_terms *terms,
                                      const struct batch *batch, struct error *err)
{
    struct writing writing = {.arena = arena};
    struct drafts drafts = {0};
    struct staged_batch *staged = ARENA_NEW(arena, (struct staged_batch){.batch = batch});
    if (begin_drafts(&writing, terms, (struct staged_batches){&staged, 1}, &drafts, err) < 0)
        return NULL;
    add_plant(drafts);
    add_versions(drafts.items[0]);
    add_launch(drafts);
    add_all_after_launch(drafts.items[0]);
    staged->steps = writing.steps;
    return staged;
}

/* A branch asks for the version last, since its runner is waiting. */
struct staged_trunk *script_for_trunk(struct arena *arena, const struct script_terms *terms,
                                      struct batches batches, struct error *err)
{
    struct writing writing = {.arena = arena};
    struct drafts drafts = {0};
    struct staged_trunk *trunk = arena_alloc(arena, sizeof *trunk);
    FOR_EACH (batch, batches)
        APPEND(arena, trunk->branches, ARENA_NEW(arena, (struct staged_batch){.batch = batch}));
    if (begin_drafts(&writing, terms, trunk->branches, &drafts, err) < 0)
        return NULL;
    add_plant(drafts);
    add_launch(drafts);
    long long limit = batches.items[0]->profile->launch_limit + START_MARGIN_S;
    add_step(&writing, "start", limit)->wait =
        (struct wait){.until = UNTIL_SEEN, .launch = 1, .quiet_s = limit};
    trunk->steps = writing.steps;
    FOR_EACH (draft, drafts) {
        writing.steps = (struct job_steps){0};
        add_branch_plant(draft);
        add_all_after_launch(draft);
        add_versions(draft);
        trunk->branches.items[draft_at]->steps = writing.steps;
    }
    return trunk;
}
