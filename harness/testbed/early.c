#include "harness/testbed/early.h"

#include "checkers/checker.h"
#include "common/support/progress.h"

enum { FINDINGS_TOLD = 5 };

/* Only these proofs carry a one-time value, and so need no idle trial to be told from the
 * launcher's own doing. */
void tell_first_findings(struct arena *arena, struct texts *told, const struct batch *batch,
                         const struct evidence *stored)
{
    if (stored->trials.count != batch->trials.count)
        return;
    FOR_EACH (trial, batch->trials) {
        const struct manifest *payload = trial->payload;
        enum proof proof = payload->proof;
        if (told->count == FINDINGS_TOLD || !trial->repeat || !payload->shipped || payload->probe ||
            *payload->follows ||
            (proof != PROOF_READ && proof != PROOF_WRITE && proof != PROOF_EGRESS))
            continue;
        struct staged_trial staged = *stored->trials.items[trial_at];
        const char *key = arena_format(arena, "%s %s", trial->profile->id, payload->gap);
        staged.planned = trial;
        if (texts_have(*told, key) || assess(all_checkers, proof, stored, &staged).state != PROVEN)
            continue;
        APPEND(arena, *told, key);
        progress_note("Seen, and not yet checked against the controls: %s, %s. %s",
                      trial->profile->id, payload->id, payload->summary);
    }
}
