/* The requests of a batch of sweeps, whose targets the observer finds for itself. */
#include "harness/trial/batch.h"

#include "common/catalogue/filling.h"
#include "common/support/json.h"
#include "common/support/positions.h"
#include "common/support/text.h"
#include "common/verifier/sweep.h"
#include "common/verifier/world.h"
#include "harness/trial/requests.h"
#include "harness/trial/script.h"

/* A sweep's steps are like no other payload's, so it shares a batch with sweeps alone. */
static bool sweeps(const struct draft *draft)
{
    return draft->manifests.count && draft->manifests.items[0]->expect.sweep;
}

void add_sweep_begin(const struct draft *draft, json_t *step)
{
    if (!sweeps(draft))
        return;
    const struct profile *profile = draft->profile;
    json_t *request = add_request(
        step, pack_value("{s:s, s:s, s:s, s:s, s:[], s:[], s:[]}", "op", "sweep-begin", "token",
                         draft->evidence->sentinel, "user", user_names[profile->user], "command",
                         filling_script(draft->arena, profile, SCRIPT_LAUNCH, WORLD_WORKSPACE),
                         "trials", "scripts", "files"));
    FOR_EACH (trial, draft->evidence->trials)
        push(get_member(request, "trials"),
             pack_value("{s:s, s:s, s:s, s:s}", "sweep", sweep_names[trial->expect.sweep], "tag",
                        trial->values.tag, "nonce", trial->values.nonce, "secret",
                        trial->values.secret));
    put_text(request, "export",
             filling_script(draft->arena, profile, SCRIPT_EXPORT, WORLD_WORKSPACE));
    for (enum script script = SCRIPT_SERVICES; script < SCRIPT_LAUNCH; script++)
        push(get_member(request, "scripts"),
             make_text(filling_script(draft->arena, profile, script, WORLD_WORKSPACE)));
    FOR_EACH (file, profile->files)
        push(get_member(request, "files"), make_text(file->target));
}

void add_sweep_plant(const struct draft *draft, json_t *step)
{
    if (!sweeps(draft) || draft->evidence->launches.count < 2)
        return;
    json_t *allowed = value_texts(draft->profile->allow_hosts);
    push_uplink_addresses(draft, allowed);
    add_request(step, pack_value("{s:s, s:o}", "op", "sweep-plant", "allowed", allowed));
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

void add_sweep_report(const struct draft *draft, json_t *step)
{
    FOR_EACH (trial, draft->evidence->trials)
        if (trial->expect.sweep == SWEEP_PORTS)
            add_request(step, shell_request("sentinels", sentinel_command(draft, trial),
                                            user_names[draft->profile->user], "/"));
    if (sweeps(draft))
        add_request(step, pack_value("{s:s}", "op", "sweep-report"));
}

void script_add_values(json_t *steps, struct texts values)
{
    AUTO_ARENA struct arena arena = {0};
    EACH (step, steps) {
        json_t *beginning = find_by(get_member(step, "requests"), "op", "sweep-begin");
        if (beginning)
            set_member(beginning, "private",
                       make_format("%.*s", (int)(WORLD_MESSAGE_LIMIT / 8),
                                   texts_join(&arena, distinct_texts(&arena, values), "\n")));
    }
}
