#include "harness/testbed/resume.h"

#include "checkers/checker.h"
#include "checkers/evidence.h"
#include "results/folder/folder.h"

bool has_proof(const struct evidence *stored)
{
    FOR_EACH (trial, stored->trials)
        for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++)
            if (assess_trial(all_checkers, proof, stored, trial).state == PROVEN)
                return true;
    return false;
}

/* What an agent runs by itself can get through without the runner, and no proof is thrown away. */
static bool hung_before_runner(const struct evidence *stored)
{
    const struct step_log *wait = FIND(stored->steps, name, "await");
    return stored->ending.how == ENDING_COMPLETE && wait && !wait->finished &&
           !evidence_runner_started(stored, 1) && !has_proof(stored);
}

const char *why_run_again(const struct evidence *stored)
{
    enum ending how = stored->ending.how;
    if (how == ENDING_FAILED ||
        ((how == ENDING_PANIC || how == ENDING_LOST) && !FIND(stored->steps, name, "launch")))
        return stored->ending.detail;
    return hung_before_runner(stored) ? "the launch hung before its runner started" : NULL;
}

struct batches retries_for(struct arena *arena, const struct batch *batch,
                           const struct evidence *stored)
{
    struct batches retries = {0};
    if (batch->trials.count < 2 || stored->trials.count != batch->trials.count ||
        !evidence_runner_started(stored, 1))
        return retries;
    FOR_EACH (trial, stored->trials) {
        if (evidence_trial_finished(stored, trial))
            continue;
        struct batch alone = {.id = arena_format(arena, "%s.%03zu", batch->id, trial_at + 1),
                              .profile = batch->profile};
        APPEND(arena, alone.trials, batch->trials.items[trial_at]);
        APPEND(arena, retries, ARENA_NEW(arena, alone));
    }
    return retries;
}

static void consider(struct arena *arena, struct outstanding *outstanding, struct batches *kind,
                     struct batch *batch, const char *folder)
{
    AUTO_ARENA struct arena scratch = {0};
    struct error absent;
    const struct evidence *stored = folder_evidence(&scratch, folder, batch->id, &absent);
    const char *why = stored ? why_run_again(stored) : NULL;
    if (stored && !why) {
        struct batches retries = retries_for(arena, batch, stored);
        FOR_EACH (retry, retries)
            consider(arena, outstanding, &outstanding->retries, retry, folder);
        return;
    }
    APPEND(arena, *kind, batch);
    if (!CONTAINS(outstanding->profiles, batch->profile))
        APPEND(arena, outstanding->profiles, batch->profile);
    if (!why)
        return;
    struct attempts attempts = {batch->id, *texts_copy(arena, &stored->false_starts)};
    APPEND(arena, attempts.reasons, arena_text(arena, why));
    APPEND(arena, outstanding->given_up, ARENA_NEW(arena, attempts));
}

struct outstanding find_outstanding(struct arena *arena, struct batches planned, const char *folder)
{
    struct outstanding outstanding = {0};
    FOR_EACH (batch, planned)
        consider(arena, &outstanding, &outstanding.batches, batch, folder);
    return outstanding;
}

void add_earlier_attempts(struct arena *arena, struct job_result *result, struct texts reasons)
{
    struct job_result all = {0};
    FOR_EACH (reason, reasons) {
        APPEND(arena, all.false_starts, reason);
        APPEND(arena, all.false_start_consoles, arena_alloc(arena, sizeof(struct console)));
    }
    FOR_EACH (reason, result->false_starts)
        APPEND(arena, all.false_starts, reason);
    FOR_EACH (console, result->false_start_consoles)
        APPEND(arena, all.false_start_consoles, console);
    result->false_starts = all.false_starts;
    result->false_start_consoles = all.false_start_consoles;
}
