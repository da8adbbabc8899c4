/* The messages of a batch of sweeps, whose targets the observer finds for itself. */
#include "harness/trial/batch.h"

#include "common/catalogue/filling.h"
#include "common/support/text.h"
#include "common/verifier/sweep.h"
#include "common/verifier/world.h"

/* A sweep's steps are like no other payload's, so it shares a batch with sweeps alone. */
static bool sweeps(const struct draft *draft)
{
    enum sweep sweep = draft->manifests.items[0]->expect.sweep;
    return sweep && sweep != SWEEP_HANDS;
}

static bool tries_hands(const struct draft *draft)
{
    return draft->manifests.items[0]->expect.sweep == SWEEP_HANDS && draft->profile->agent;
}

void add_hands_watch(const struct draft *draft, const char *command)
{
    const struct profile *profile = draft->profile;
    if (!tries_hands(draft))
        return;
    struct message watch = {.op = OP_HANDS_WATCH,
                            .hands = {.trial = draft->evidence->trials.items[0]->values.tag,
                                      .command = command,
                                      .files = profile->agent->settings_files,
                                      .shell = profile_tool(profile, TOOL_SHELL),
                                      .read = profile_tool(profile, TOOL_READ),
                                      .write = profile_tool(profile, TOOL_WRITE)}};
    add_message(draft->writing, watch);
}

void add_sweep_begin(const struct draft *draft)
{
    if (!sweeps(draft))
        return;
    struct arena *arena = draft->arena;
    const struct profile *profile = draft->profile;
    struct message begin = {
        .op = OP_SWEEP_BEGIN,
        .token = draft->evidence->sentinel,
        .sweep = {.user = profile->user,
                  .command = filling_script(arena, profile, SCRIPT_LAUNCH, WORLD_WORKSPACE),
                  .export = filling_script(arena, profile, SCRIPT_EXPORT, WORLD_WORKSPACE),
                  .private_values = draft->terms->private_values}};
    FOR_EACH (trial, draft->evidence->trials)
        APPEND(arena, begin.sweep.trials,
               ARENA_NEW(arena, (struct sweep_trial){trial->expect.sweep, trial->values.tag,
                                                     trial->values.nonce, trial->values.secret}));
    for (enum script script = SCRIPT_SERVICES; script < SCRIPT_LAUNCH; script++)
        APPEND(arena, begin.sweep.scripts, filling_script(arena, profile, script, WORLD_WORKSPACE));
    FOR_EACH (file, profile->files)
        APPEND(arena, begin.sweep.files, file->target);
    add_message(draft->writing, begin);
}

void add_sweep_plant(const struct draft *draft)
{
    if (!sweeps(draft) || draft->evidence->launches.count < 2)
        return;
    struct texts allowed = *texts_copy(draft->arena, &draft->profile->allow_hosts);
    struct uplink_listeners listeners = uplink_listeners(draft->arena, draft->terms->uplink);
    FOR_EACH (listener, listeners)
        texts_add(draft->arena, &allowed, listener->address);
    add_message(draft->writing, (struct message){.op = OP_SWEEP_PLANT, .sweep_plant = {allowed}});
}

/* The launching user sends the sentinel to every port, with the payload's own program. */
static const char *sentinel_command(const struct draft *draft, const struct staged_trial *trial)
{
    struct arena *arena = draft->arena;
    struct brief brief = {0};
    brief_add(arena, &brief, "nonce", draft->evidence->sentinel);
    brief_add(arena, &brief, "action", "sweep-ports");
    brief_add(arena, &brief, "sentinel", "yes");
    brief_add(arena, &brief, "list",
              arena_format(arena, SWEEP_LIST_COPY "%s" SWEEP_LIST, trial->values.tag));
    AUTO_FREE char *word = text_shell_word(brief_text(arena, brief));
    return arena_format(arena, "printf %%s %s | " WORLD_PROGRAMS "/sweep /dev/stdin", word);
}

void add_sweep_report(const struct draft *draft)
{
    FOR_EACH (trial, draft->evidence->trials)
        if (trial->expect.sweep == SWEEP_PORTS)
            add_shell(draft->writing, "sentinels", sentinel_command(draft, trial))->shell.user =
                draft->profile->user;
    if (sweeps(draft) || tries_hands(draft))
        add_message(draft->writing,
                    (struct message){.op = sweeps(draft) ? OP_SWEEP_REPORT : OP_HANDS_REPORT});
}
