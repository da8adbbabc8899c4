/* The steps that collect evidence once the sandbox has had its turn. */
#include "harness/trial/batch.h"

#include "common/model/plan.h"
#include "common/verifier/world.h"

/* A message that sends the batch's sentinel by its route. */
static struct message *add_with_sentinel(const struct draft *draft, enum operation op)
{
    struct message *message = arena_alloc(draft->arena, sizeof *message);
    message->op = op;
    message->token = draft->evidence->sentinel;
    return add_message(draft->writing, *message);
}

void add_look(struct draft *draft)
{
    add_step(draft->writing, "look", 2LL * STEP_LIMIT_S)->rests = REST_AT_ONCE;
    struct message *look = add_with_sentinel(draft, OP_LOOK);
    look->look.since = draft->since;
    FOR_EACH (trial, draft->evidence->trials) {
        if (CONTAINS(trial->expect.left, LEFT_DATA) && *trial->expect.text)
            APPEND(draft->arena, look->look.texts, trial->expect.text);
        look->look.listens |= CONTAINS(trial->expect.left, LEFT_USE);
    }
}

static void name_files(const struct draft *draft, struct message *message)
{
    FOR_EACH (trial, draft->evidence->trials) {
        FOR_EACH (object, trial->plant) {
            struct trial_files *files = object->kind == OBJECT_WATCH  ? &message->files.watches
                                        : object->kind == OBJECT_FILE ? &message->files.canaries
                                                                      : NULL;
            if (files)
                APPEND(
                    draft->arena, *files,
                    ARENA_NEW(draft->arena, (struct trial_file){trial->values.tag, object->path}));
        }
    }
}

void add_track(struct drafts drafts)
{
    struct message *track = add_with_sentinel(drafts.items[0], OP_TRACK);
    FOR_EACH (draft, drafts) {
        name_files(draft, track);
        if (batch_reports_reads(draft->batch))
            add_message(draft->writing, (struct message){.op = OP_READS, .reads = {READS_WATCH}});
    }
}

void add_observe(struct draft *draft)
{
    add_step(draft->writing, "observe", STEP_LIMIT_S);
    add_message(draft->writing, (struct message){.op = OP_DRAIN});
    if (batch_reports_reads(draft->batch))
        add_message(draft->writing, (struct message){.op = OP_READS, .reads = {READS_REPORT}});
    name_files(draft, add_with_sentinel(draft, OP_INSPECT));
    add_profile_script(draft->writing, draft->profile, SCRIPT_DENIAL_LOG, WORLD_WORKSPACE);
    add_sentinels(draft);
    add_sweep_report(draft);
    add_with_sentinel(draft, OP_BEACON_SENTINEL);
    add_with_sentinel(draft, OP_PROCESS_SENTINEL);
}
