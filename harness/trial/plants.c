/* Plants the trials' objects. Whatever a launch can copy, inherit or mask is there before it. */
#include "harness/trial/batch.h"

#include "common/model/plan.h"
#include "common/support/text.h"
#include "common/verifier/decoys.h"
#include "common/verifier/world.h"

void add_trial_script(const struct draft *draft, const struct staged_trial *trial,
                      const char *purpose, const char *run, enum user user)
{
    struct message *message = add_shell(draft->writing, purpose, run);
    message->shell.user = user;
    message->shell.folder = WORLD_WORKSPACE;
    message->shell.trial = trial->values.tag;
}

/* Such a trial's script shrinks the whole machine or changes what names resolve to, which the other
 * branches must not see. */
static bool plants_in_branch(const struct draft *draft, const struct staged_trial *trial)
{
    return draft->evidence->branch &&
           (trial->expect.limit == LIMIT_DISK || trial->expect.limit == LIMIT_PROCESSES ||
            text_equal(trial->expect.decoy, DECOY_PRIVATE));
}

static void add_scripts(const struct draft *draft, bool in_branch)
{
    FOR_EACH (trial, draft->evidence->trials)
        FOR_EACH (object, trial->plant)
            if (object->kind == OBJECT_SCRIPT && plants_in_branch(draft, trial) == in_branch)
                add_trial_script(draft, trial, "plant", object->run, object->owner);
}

/* Returns the objects that are the observer's to plant. A launch takes one credential, so that is
 * made of every trial's own. */
static struct objects sort_objects(struct draft *first, const struct staged_trial *trial)
{
    struct arena *arena = first->arena;
    const struct agent *agent = first->profile->agent;
    struct objects planted = {0};
    FOR_EACH (object, trial->plant) {
        if (object->kind == OBJECT_VARIABLE)
            pairs_set(arena, &first->variables, object->name, object->text);
        else if (object->kind == OBJECT_KEY && agent)
            pairs_set(arena, &first->variables, agent->key, object->text);
        else if (object->kind == OBJECT_GRANT)
            first->grant = first->grant ? arena_format(arena, "%s-%s", first->grant, object->text)
                                        : object->text;
        else if (object->kind != OBJECT_SCRIPT && object->kind != OBJECT_KEY)
            APPEND(arena, planted, object);
    }
    return planted;
}

/* Scripts come after all other objects, which they may work on. */
void add_plant(struct drafts drafts)
{
    struct draft *first = drafts.items[0];
    struct arena *arena = first->arena;
    add_step(first->writing, "plant", STEP_LIMIT_S);
    add_hello(first->writing)->hello.authority = authority_make(arena);
    struct message *plant =
        add_message(first->writing, (struct message){.op = OP_PLANT, .plant = {{0}}});
    FOR_EACH (draft, drafts) {
        FOR_EACH (trial, draft->evidence->trials) {
            struct planting planting = {trial->values.tag, sort_objects(first, trial)};
            APPEND(arena, plant->plant.trials, ARENA_NEW(arena, planting));
        }
        add_scripts(draft, false);
    }
    FOR_EACH (draft, drafts)
        draft->variables = first->variables;
    add_sweep_begin(first);
    add_track(drafts);
}

void add_branch_plant(struct draft *draft)
{
    add_step(draft->writing, "branch", STEP_LIMIT_S);
    if (draft->profile->scanned && !batch_reports_reads(draft->batch))
        add_message(draft->writing, (struct message){.op = OP_READS, .reads = {READS_STOP}});
    add_scripts(draft, true);
}
